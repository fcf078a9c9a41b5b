"""Works the page that report_page_test.cc has written, and saves the ticked list beside it."""

import json
import pathlib
import re
import sys

from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from selenium.webdriver.support.ui import Select, WebDriverWait

ODD = 'scratch."</script><img src=x onerror=alert(1)>, é"'


def start(folder):
    options = webdriver.ChromeOptions()
    for flag in ("--headless", "--no-sandbox", "--window-size=1200,1400", "--disable-dev-shm-usage",
                 "--host-resolver-rules=MAP * ~NOTFOUND", f"--user-data-dir={folder}/profile"):
        options.add_argument(flag)
    options.add_experimental_option("prefs", {"download.default_directory": str(folder)})
    return webdriver.Chrome(service=Service("/usr/bin/chromedriver"), options=options)


def expect(actual, expected):
    assert actual == expected, f"{actual!r} instead of {expected!r}"


class Page:
    def __init__(self, browser, path):
        self.browser = browser
        browser.get(path.as_uri())

    def find(self, selector):
        return self.browser.find_element(By.CSS_SELECTOR, selector)

    def texts(self, selector):
        return self.browser.execute_script(
            "return [...document.querySelectorAll(arguments[0])].map(e => e.textContent)", selector)

    def names(self):
        return self.texts("#rows td:nth-child(2)")

    def choose(self, selector, text):
        Select(self.find(selector)).select_by_visible_text(text)


def work_small(page):
    expect(page.names(), ["public.leads", "public.orders_bak", ODD, "scratch.thesis"])
    expect(page.texts("img"), [])
    assert "<!--<script> keep" in page.texts("#rows td:last-child")[3]
    largest = page.find("#treemap .high")
    assert largest.text.startswith("leads, ")
    assert largest.size["width"] > 0.8 * page.find("#treemap").size["width"]

    page.find("th[data-sort=name] button").click()
    page.find("th[data-sort=name] button").click()
    expect(page.names(), ["scratch.thesis", ODD, "public.orders_bak", "public.leads"])
    page.choose("#owner", "jo")
    expect(page.names(), ["scratch.thesis"])
    page.choose("#owner", "app")
    page.choose("#schema", "scratch")
    page.find("#all").click()
    page.choose("#schema", "public")
    page.choose("#level", "all tables")
    expect(page.names(), ["public.orders_bak", "public.orders", "public.leads"])
    page.find("#search").send_keys("LEAD")
    page.find("#rows input").click()
    expect(page.find("#list").get_attribute("value"), f"public.leads\n{ODD}\n")
    page.find("#save").click()


def enlarge(path, count):
    """Returns a copy of the page whose data has `count` tables in 500 schemas."""
    before, data, after = re.split(r'(?<=json">)(.*?)(?=</script>)', path.read_text(), maxsplit=1)
    report = json.loads(data)
    rows, first = report["rows"], len(report["texts"])
    report["texts"] += [f"s{i}" for i in range(500)]
    report["rows"] = [[f"s{i % 500}.t{i}", 8192 * (1 + i % 97), 0, 0, 0, first + i % 500,
                       *rows[i % len(rows)][6:]] for i in range(count)]
    large = path.with_name("large.html")
    large.write_text(before + json.dumps(report).replace("<", "\\u003c") + after)
    return large


def work_large(page):
    page.choose("#level", "all tables")
    page.find("#next").click()
    assert page.find("#position").text.startswith("101 to 200 of 100,000 tables")
    page.find("#all").click()
    assert page.find("#ticked").text.startswith("Ticked: 100,000 tables")
    page.choose("#schema", "s7")
    assert "of 200 tables" in page.find("#position").text
    assert page.browser.execute_script("return document.querySelectorAll('*').length") < 5000


def main():
    path = pathlib.Path(sys.argv[1])
    with start(path.parent) as browser:
        work_small(Page(browser, path))
        WebDriverWait(browser, 60).until(lambda _: path.with_name("tables.txt").exists())
        expect(browser.execute_script("return performance.getEntriesByType('resource')"), [])
        work_large(Page(browser, enlarge(path, 100_000)))
        expect(browser.get_log("browser"), [])


main()
