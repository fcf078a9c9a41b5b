'use strict';

/**
 * The data that report_page.cc writes. A row has the table's name, its bytes, its idle days or -1,
 * its reads and its written rows. The rest of a row are places in `texts`: the schema, the owner,
 * the kind, the level, the look, the evidence and the doubts.
 * @type {{database: string, time: string, headlines: string[], texts: string[], rows: [string, ...number[]][]}}
 */
const report = JSON.parse(element('data').textContent || '');

const LEVELS = ['quarantined', 'live', 'low', 'medium', 'high'];
const ROWS_PER_PAGE = 100;
// A table with a smaller share of the treemap than this is drawn together with others, which
// bounds the number of boxes.
const SMALLEST_SHARE = 1 / 1000;
/** @type {Record<string, string>} */
const LOOKS = {
  schemas: 'In a throwaway schema', leftovers: 'A leftover of a tool', copies: 'A copy',
  dated: 'One of a dated series', numbered: 'One of a numbered series', partitions: 'An old partition',
  versions: 'An older version', abandoned: 'Abandoned', empty: 'Empty and never written',
  written: 'Written, but not read', unused: 'No longer used', views: 'An unused view',
};

const tables = report.rows.map(([name, bytes, idle, reads, writes, ...places]) => {
  const [schema, owner, kind, level, look, evidence, doubts] = places.map(place => report.texts[place]);
  return {name, bytes, idle, reads, writes, schema, owner, kind, level, look, evidence, doubts,
    rank: LEVELS.indexOf(level), ticked: false};
});
/** @typedef {typeof tables[0]} Table */
/** @typedef {{name: string, schema?: string, level?: string, bytes?: number, table?: Table, children?: Box[]}} Box */

const owner = /** @type {HTMLSelectElement} */ (element('owner'));
const schema = /** @type {HTMLSelectElement} */ (element('schema'));
const level = /** @type {HTMLSelectElement} */ (element('level'));
const search = /** @type {HTMLInputElement} */ (element('search'));
const all = /** @type {HTMLInputElement} */ (element('all'));
const list = /** @type {HTMLTextAreaElement} */ (element('list'));

/** @type {{key: keyof Table, descending: boolean}} */
let order = {key: 'bytes', descending: true};
/** @type {Table[]} */
let selected = [];
/** @type {Table[]} */
let inView = [];
let page = 0;

/** @param {string} id */
function element(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * Every text reaches the page through this function, so a name is never read as markup.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Node} parent
 * @param {Tag} tag
 */
function add(parent, tag, text = '', className = '') {
  const child = parent.appendChild(document.createElement(tag));
  child.textContent = text;
  if (className) child.className = className;
  return child;
}

/** @param {number} count */
function formatCount(count) {
  return count.toLocaleString('en');
}

/** @param {number} count @param {string} noun */
function plural(count, noun) {
  return `${formatCount(count)} ${noun}${count === 1 ? '' : 's'}`;
}

/** @param {number} bytes */
function formatBytes(bytes) {
  const units = ['B', 'kB', 'MB', 'GB', 'TB', 'PB'];
  const power = Math.floor(Math.log2(Math.max(1, bytes)) / 10);
  const amount = bytes / 1024 ** power;
  return `${Number(amount.toFixed(amount < 10 ? 1 : 0))} ${units[power]}`;
}

/** @param {{bytes?: number}[]} parts */
function totalOf(parts) {
  return parts.reduce((sum, part) => sum + (part.bytes || 0), 0);
}

/** @param {Table[]} some @param {(table: Table) => string} keyOf */
function groupBy(some, keyOf) {
  /** @type {Map<string, Table[]>} */
  const groups = new Map();
  for (const table of some) {
    const group = groups.get(keyOf(table));
    if (group) group.push(table); else groups.set(keyOf(table), [table]);
  }
  return [...groups];
}

/**
 * Returns a box for each large table, and one for the small tables of each level.
 * @param {Table[]} some
 * @param {number} smallest
 * @returns {Box[]}
 */
function boxesOf(some, smallest) {
  const large = some.filter(table => table.bytes >= smallest);
  const small = groupBy(some.filter(table => table.bytes < smallest), table => table.level);
  return [
    ...large.map(table => ({name: table.name, level: table.level, bytes: table.bytes, table})),
    ...small.map(([name, group]) => ({name: plural(group.length, 'smaller table'), level: name, bytes: totalOf(group)})),
  ];
}

/** @param {Table[]} some */
function drawTreemap(some) {
  const map = element('treemap');
  const smallest = Math.max(1, totalOf(some) * SMALLEST_SHARE);
  const schemas = groupBy(some, table => table.schema);
  const isLarge = (/** @type {[string, Table[]]} */ [, group]) => totalOf(group) >= 10 * smallest;
  const small = schemas.filter(one => !isLarge(one));
  /** @type {Box[]} */
  const children = schemas.filter(isLarge).map(([name, group]) => ({name, schema: name, children: boxesOf(group, smallest)}));
  children.push({name: plural(small.length, 'smaller schema'), children: boxesOf(small.flatMap(([, group]) => group), smallest)});

  const root = d3.hierarchy(/** @type {Box} */ ({name: '', children})).sum(box => box.bytes || 0).sort((a, b) => b.value - a.value);
  d3.treemap().size([map.clientWidth, map.clientHeight]).round(true)
    .paddingInner(node => node.depth === 0 ? 6 : 1).paddingTop(node => node.depth === 1 ? 18 : 0)(root);
  map.replaceChildren();
  for (const {data, depth, value, x0, y0, x1, y1} of root.descendants()) {
    if (depth === 0 || value === 0) continue;
    const label = `${data.name}, ${formatBytes(value)}`;
    const short = data.table && label.startsWith(`${data.table.schema}.`) ? label.slice(data.table.schema.length + 1) : label;
    const box = add(map, 'div', x1 - x0 > 44 && y1 - y0 > 16 ? short : '', data.level || 'schema');
    box.title = label;
    Object.assign(box.style, {left: `${x0}px`, top: `${y0}px`, width: `${x1 - x0}px`, height: `${y1 - y0}px`});
    box.onclick = () => {
      if (data.schema) schema.value = data.schema;
      if (data.table) search.value = data.table.name;
      if (data.table && !level.value.includes(data.table.level)) level.selectedIndex = level.length - 1;
      applyFilters();
    };
  }
}

/** @param {Table} table */
function canBeTicked(table) {
  return table.level !== 'quarantined';
}

/** @param {HTMLElement} cell @param {Table} table */
function drawEvidence(cell, table) {
  const look = LOOKS[table.look] ? `${LOOKS[table.look]}${table.evidence ? ': ' + table.evidence : ''}. ` : '';
  const counts = table.kind === 'view' ? '' : `In all: ${plural(table.reads, 'read')}, ${plural(table.writes, 'written row')}.`;
  add(cell, 'div', look + counts);
  if (table.doubts) add(cell, 'div', `Against: ${table.doubts}.`, 'against');
}

function drawRows() {
  const body = element('rows');
  const first = page * ROWS_PER_PAGE;
  const shown = selected.slice(first, first + ROWS_PER_PAGE);
  body.replaceChildren();
  for (const table of shown) {
    const row = add(body, 'tr');
    const tick = Object.assign(add(add(row, 'td'), 'input'), {type: 'checkbox', checked: table.ticked, disabled: !canBeTicked(table)});
    tick.setAttribute('aria-label', table.name);
    tick.onchange = () => {
      table.ticked = tick.checked;
      drawList();
    };
    add(row, 'td', table.name);
    add(row, 'td', formatBytes(table.bytes), 'number');
    add(add(row, 'td'), 'span', table.level === 'live' ? 'none' : table.level, table.level);
    add(row, 'td', table.idle < 0 ? '' : formatCount(table.idle), 'number');
    add(row, 'td', table.owner);
    drawEvidence(add(row, 'td'), table);
  }
  element('position').textContent = selected.length === 0 ? 'No table matches.'
    : `${formatCount(first + 1)} to ${formatCount(first + shown.length)} of ${plural(selected.length, 'table')}, ${formatBytes(totalOf(selected))}`;
  element('previous').toggleAttribute('disabled', page === 0);
  element('next').toggleAttribute('disabled', first + shown.length >= selected.length);
}

function drawList() {
  const ticked = tables.filter(table => table.ticked);
  const kinds = [...new Set(ticked.map(table => table.kind.replace(' ', '_')))];
  const database = `'${report.database.split('\'').join('\'\\\'\'')}'`;
  list.value = ticked.map(table => table.name + '\n').join('');
  all.checked = selected.some(canBeTicked) && selected.filter(canBeTicked).every(table => table.ticked);
  element('ticked').textContent = `Ticked: ${plural(ticked.length, 'table')}, ${formatBytes(totalOf(ticked))}`;
  element('command').textContent = `tablegc sweep --database ${database} --from tables.txt --quarantine 35d` +
    (kinds.some(kind => kind !== 'table') ? ` --kinds ${kinds.join()}` : '');
  element('save').toggleAttribute('disabled', ticked.length === 0);
}

// The treemap shows all the space of the chosen owner and schema. The other filters narrow only
// the rows.
function applyFilters() {
  const levels = level.value.split(' ');
  const part = search.value.toLowerCase();
  inView = tables.filter(table => (!owner.value || table.owner === owner.value) && (!schema.value || table.schema === schema.value));
  const {key, descending} = order;
  selected = inView.filter(table => levels.includes(table.level) && table.name.toLowerCase().includes(part));
  selected.sort((a, b) => (Number(a[key] > b[key]) - Number(a[key] < b[key])) * (descending ? -1 : 1) || b.bytes - a.bytes);
  page = 0;
  for (const heading of document.querySelectorAll('th')) {
    heading.setAttribute('aria-sort', heading.dataset.sort !== key ? 'none' : descending ? 'descending' : 'ascending');
  }
  drawTreemap(inView);
  drawRows();
  drawList();
}

/** @param {HTMLSelectElement} select @param {string[]} values */
function fillChoices(select, values) {
  add(select, 'option', 'all').value = '';
  for (const value of [...new Set(values)].sort()) add(select, 'option', value).value = value;
}

document.title = element('title').textContent = `What nobody uses in ${report.database}`;
for (const sentence of [...report.headlines, `Surveyed at ${report.time}.`]) add(element('headlines'), 'p', sentence);
fillChoices(owner, tables.map(table => table.owner));
fillChoices(schema, tables.map(table => table.schema));

owner.onchange = schema.onchange = level.onchange = search.oninput = applyFilters;
element('filters').onsubmit = event => event.preventDefault();
for (const heading of document.querySelectorAll('th')) {
  const key = /** @type {keyof Table | undefined} */ (heading.dataset.sort);
  if (!key) continue;
  heading.onclick = () => {
    order = {key, descending: order.key === key ? !order.descending : ['bytes', 'rank', 'idle'].includes(key)};
    applyFilters();
  };
}
all.onchange = () => {
  for (const table of selected.filter(canBeTicked)) table.ticked = all.checked;
  drawRows();
  drawList();
};
for (const [id, step] of Object.entries({previous: -1, next: 1})) {
  element(id).onclick = () => {
    page += step;
    drawRows();
  };
}
element('save').onclick = () => {
  const href = URL.createObjectURL(new Blob([list.value], {type: 'text/plain'}));
  Object.assign(document.createElement('a'), {href, download: 'tables.txt'}).click();
};
window.onresize = () => drawTreemap(inView);
applyFilters();
