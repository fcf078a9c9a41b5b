// The part of d3-hierarchy that page.js uses, for the type checker.
declare namespace d3 {
  interface Node<Data> {
    data: Data;
    depth: number;
    value: number;
    x0: number;
    y0: number;
    x1: number;
    y1: number;
    sum(valueOf: (data: Data) => number): this;
    sort(compare: (a: this, b: this) => number): this;
    descendants(): this[];
  }

  interface Treemap {
    (root: Node<unknown>): void;
    size(size: [number, number]): this;
    round(round: boolean): this;
    paddingInner(padding: (node: Node<unknown>) => number): this;
    paddingTop(padding: (node: Node<unknown>) => number): this;
  }

  function hierarchy<Data>(data: Data): Node<Data>;
  function treemap(): Treemap;
}
