// The visible elements, as rows of [role, name, box, value, states, depth, anchor].
// The walk skips what lies outside the viewport, so its cost follows what is visible.

const LONG_CHILD_LIST = 64;
const MOST_DEPTH = 400;
const OPAQUE_TAGS = wordSet('img canvas video iframe');
const LEAF_TAGS = wordSet('input textarea img canvas video option');
const WIDGETS = new Set([...NAMED_BY_CONTENT, ...FIELDS, 'img', 'graphics-symbol', 'document', 'gridcell']);
const PLAIN_WRAPPERS = wordSet('list listitem form cell generic group');
const POINTS_TO_TRY = [[0.5, 0.5], [0.15, 0.5], [0.85, 0.5], [0.5, 0.15], [0.5, 0.85], [0.1, 0.1], [0.9, 0.9]];

const overlap = (a, b) => ({
  left: Math.max(a.left, b.left), top: Math.max(a.top, b.top),
  right: Math.min(a.right, b.right), bottom: Math.min(a.bottom, b.bottom),
});
const union = (a, b) => ({
  left: Math.min(a.left, b.left), top: Math.min(a.top, b.top),
  right: Math.max(a.right, b.right), bottom: Math.max(a.bottom, b.bottom),
});
const shifted = (box, x, y) => ({ left: box.left + x, top: box.top + y, right: box.right + x, bottom: box.bottom + y });
const hasArea = (box, least = 0) => box.right - box.left > least && box.bottom - box.top > least;
const isWithin = (node, ancestor) => {
  while (node && node !== ancestor) node = parentOf(node);
  return !!node;
};

class TreeWalk {
  constructor(viewport) {
    this.viewport = viewport;
    this.range = document.createRange();
    this.focused = document.hasFocus() ? focusedElement() : null;
    this.layers = [];
    this.frames = [];
    this.count = 0;
    this.holdersOfEscapees = null;
  }

  async items() {
    const root = { children: [] };
    const start = document.querySelector(':modal') ?? document.documentElement;
    const { viewport } = this;
    if (start) this.visit(start, { parent: root, clip: viewport, outerClip: viewport, cursor: 'auto', depth: 0 });
    this.addScrollbars(document.scrollingElement, root, viewport);
    for (const frame of this.frames) await this.visitFrame(frame);
    return this.simplified(root.children);
  }

  // The ancestors of elements that show although they are positioned away from their parents.
  holders() {
    if (!this.holdersOfEscapees) {
      this.holdersOfEscapees = new Set();
      for (const element of outOfFlowElements()) {
        if (!hasArea(overlap(element.getBoundingClientRect(), this.viewport))) continue;
        for (let node = element; node; node = parentOf(node)) this.holdersOfEscapees.add(node);
      }
    }
    return this.holdersOfEscapees;
  }

  showsDescendant(element, { left, top }) {
    const withOverflow = { left, top, right: left + element.scrollWidth, bottom: top + element.scrollHeight };
    return hasArea(overlap(withOverflow, this.viewport)) || this.holders().has(element);
  }

  visit(element, outer) {
    const rect = element.getBoundingClientRect();
    const isOutside = hasArea(rect) && !hasArea(overlap(rect, this.viewport));
    if (isOutside && !this.showsDescendant(element, rect)) return;
    if (this.count > MAX_ELEMENTS || outer.depth > MOST_DEPTH) return void (this.count = Infinity);
    const tag = element.localName;
    const style = getComputedStyle(element);
    const { display, position } = style;
    if (display === 'none' || (style.opacity === '0' && tag !== 'input' && tag !== 'select')) return;
    if (tag === 'input' && !hasArea(rect, 1) && element.labels?.length) return;
    if (!rect.width && !rect.height && display !== 'contents' && !element.checkVisibility()) return;

    const clip = position === 'fixed' ? this.viewport : position === 'absolute' ? outer.outerClip : outer.clip;
    const box = overlap(rect, clip);
    const isShown = style.visibility === 'visible';
    const inner = { ...outer, clip, cursor: style.cursor, isShown, element, depth: outer.depth + 1 };
    if (style.overflow !== 'visible' && display !== 'inline' && !this.scrollsViewport(element)) {
      inner.clip = box;
      if (!hasArea(box, 1) && position !== 'static') return;
    }
    if (position !== 'static') {
      inner.outerClip = inner.clip;
      if (hasArea(box) && (position !== 'relative' || style.zIndex !== 'auto')) this.layers.push({ element, box });
    }

    const role = roleOf(element, tag) ?? (!outer.isNamed && isClickable(element, style, outer.cursor) ? 'generic' : undefined);
    const breaksText = role || display !== 'inline' || tag === 'br' || tag === 'text';
    if (breaksText) outer.parent.run = null;
    if (role && isShown && hasArea(box) && !(outer.isNamed && (role === 'img' || role === 'graphics-symbol'))) {
      inner.parent = this.add(outer.parent, this.describe(element, tag, role, style, box));
      inner.isNamed = NAMED_BY_CONTENT.has(role) || (FIELDS.has(role) && role !== 'combobox');
      if (tag === 'iframe' || tag === 'frame') return void this.frames.push(inner.parent);
    } else if (tag === 'ul' || tag === 'ol') {
      inner.isNamed = false;
    }
    if (!LEAF_TAGS.has(tag) && !(tag === 'select' && role === 'combobox')) this.visitChildren(element, inner);
    if (inner.clip === box && isShown && /auto|scroll/.test(style.overflow)) this.addScrollbars(element, inner.parent, box);
    if (breaksText) outer.parent.run = null;
  }

  scrollsViewport(element) {
    const root = document.documentElement;
    return element === root || (element === document.body && getComputedStyle(root).overflow === 'visible');
  }

  visitChildren(element, context) {
    if (element.localName === 'details' && !element.open) {
      const summary = element.querySelector(':scope > summary');
      return summary && this.visit(summary, context);
    }
    for (const child of this.childrenInView(element)) {
      if (child.nodeType === Node.ELEMENT_NODE) this.visit(child, context);
      else if (child.nodeType === Node.TEXT_NODE && context.isShown && !context.isNamed) this.visitText(child, context);
    }
  }

  // A long list that runs down the page is searched by halves.
  childrenInView(element) {
    const { children } = element;
    if (!(children?.length > LONG_CHILD_LIST) || shadowRootOf(element)) return childNodesOf(element);
    const rectAt = (index) => children[index].getBoundingClientRect();
    let isInOrder = true;
    const firstWhere = (holds) => {
      let [low, high] = [0, children.length];
      while (low < high) {
        const middle = (low + high) >> 1;
        const rect = rectAt(middle);
        isInOrder &&= hasArea(rect);
        [low, high] = holds(rect) ? [low, middle] : [middle + 1, high];
      }
      return low;
    };
    const margin = LONG_CHILD_LIST / 4;
    const first = Math.max(0, firstWhere((rect) => rect.bottom > this.viewport.top) - margin);
    const last = firstWhere((rect) => rect.top >= this.viewport.bottom) + margin;
    const tops = Array.from({ length: 16 }, (_, part) => rectAt(Math.floor((part * (children.length - 1)) / 15)).top);
    if (!isInOrder || tops.some((top, index) => top < tops[index - 1])) return element.childNodes;
    const nodes = [];
    const begin = first ? children[first] : element.firstChild;
    for (let node = begin; node && node !== children[last]; node = node.nextSibling) nodes.push(node);
    return [...nodes, ...[...this.holders()].filter((node) => node.parentNode === element && !nodes.includes(node))];
  }

  // Neighbouring pieces of plain text become one item.
  visitText(node, { parent, clip, element }) {
    if (!/\S/.test(node.data)) return void (parent.run && (parent.run.name += ' '));
    this.range.selectNodeContents(node);
    const box = overlap(this.range.getBoundingClientRect(), clip);
    if (!hasArea(box, 1)) return;
    if (parent.run) {
      parent.run.name += node.data;
      parent.run.box = union(parent.run.box, box);
    } else {
      parent.run = this.add(parent, { role: 'text', name: node.data, box, element });
    }
  }

  async visitFrame(item) {
    const { element } = item;
    const [x, y] = frameCorner(element);
    const moved = (inner) => ({
      ...inner, element, box: shifted(inner.box, x, y), children: inner.children.map(moved),
      anchor: inner.anchor && [inner.anchor[0] + x, inner.anchor[1] + y],
    });
    item.children = (await askFrame(element.contentWindow, 'items', shifted(item.box, -x, -y)) ?? []).map(moved);
  }

  addScrollbars(element, parent, clip) {
    for (const { axis, box, range } of scrollbarsOf(element)) {
      if (!range || !hasArea(overlap(box, clip))) continue;
      const value = `${Math.round((100 * Math.abs(element[axis.offset])) / range)}%`;
      this.add(parent, { role: 'scrollbar', name: axis.name, value, element, box: overlap(box, clip) });
    }
  }

  describe(element, tag, role, style, box) {
    const item = { role, element, box, name: nameOf(element, tag, role, style) };
    item.value = valueOf(element, tag, role, style);
    item.states = statesOf(element, tag, role);
    if (role === 'generic') item.states.push('clickable');
    if ((element.control ?? element) === this.focused) item.states.push('focused');
    if (style.display === 'inline' && element.getClientRects().length > 1) {
      const line = [...element.getClientRects()].map((rect) => overlap(rect, box)).find((part) => hasArea(part));
      if (line) item.anchor = [(line.left + line.right) / 2, (line.top + line.bottom) / 2];
    }
    if (hasCalendarIcon(element)) {
      const icon = { ...box, left: Math.max(box.left, box.right - PICKER_ICON_WIDTH) };
      item.anchor = [box.left + 8, (box.top + box.bottom) / 2];
      item.children = [{ role: 'button', name: 'Show picker', element, box: icon, children: [] }];
    }
    return item;
  }

  add(parent, item) {
    item.children ??= [];
    parent.children.push(item);
    this.count++;
    return item;
  }

  // Drops what is covered or says nothing, and folds a lone text into the item around it.
  simplified(items) {
    return items.flatMap((item) => {
      const children = (item.children = this.simplified(item.children));
      if (item.role === 'text') item.name = shortened(tidy(item.name), MOST_VALUE_CHARACTERS);
      if (!children.length && !this.isUncovered(item)) return [];
      if (!item.name && children.length === 1 && children[0].role === 'text' && item.role !== 'document') {
        const { name, box, anchor } = children[0];
        // Around something that does not take clicks itself, it is the words that may.
        const onWords = anchor ?? [(box.left + box.right) / 2, (box.top + box.bottom) / 2];
        const isPlain = !item.states?.length && !WIDGETS.has(item.role);
        return { ...item, name, children: [], anchor: isPlain ? onWords : item.anchor };
      }
      const saysNothing = !item.name && !item.states?.length && !WIDGETS.has(item.role);
      return saysNothing && (!children.length || PLAIN_WRAPPERS.has(item.role)) ? children : item;
    });
  }

  isUncovered(item) {
    const { element, box } = item;
    if (!this.layers.some((layer) => hasArea(overlap(layer.box, box)) && !isWithin(element, layer.element))) return true;
    const points = POINTS_TO_TRY.map(([x, y]) => [box.left + x * (box.right - box.left), box.top + y * (box.bottom - box.top)]);
    const point = (item.anchor ? [item.anchor, ...points] : points).find((each) => this.isOnTop(element, each));
    item.anchor = point === points[0] ? undefined : point;
    return !!point;
  }

  isOnTop(element, [x, y]) {
    for (const hit of element.getRootNode().elementsFromPoint(Math.floor(x), Math.floor(y))) {
      if (isWithin(hit, element) || isWithin(element, hit) || hit.control === element) return true;
      const style = getComputedStyle(hit);
      const isPainted = style.backgroundImage !== 'none' || !/^rgba\(.*, 0\)$/.test(style.backgroundColor);
      if (hit === picker?.host || (style.opacity !== '0' && (isPainted || OPAQUE_TAGS.has(hit.localName)))) return false;
    }
    return true;
  }
}

const withoutNodes = ({ element, run, children, ...item }) => ({ ...item, children: children.map(withoutNodes) });

const readTree = async (width, height, top) => {
  const scale = nativeScale * nativeViewport.scale;
  const walk = new TreeWalk({ left: 0, top: 0, right: width / scale, bottom: height / scale });
  const rows = [];
  const write = ({ role, name, box, value, states, anchor, children }, depth) => {
    const [x, y] = [Math.floor(box.left * scale), Math.floor(box.top * scale)];
    const size = [Math.round(box.right * scale) - x || 1, Math.round(box.bottom * scale) - y || 1];
    const point = anchor ? [Math.floor(anchor[0] * scale), Math.floor(anchor[1] * scale) + top] : null;
    rows.push([role, name, [x, y + top, ...size], value ?? '', states ?? [], depth, point]);
    for (const child of children) write(child, depth + 1);
  };
  for (const item of await walk.items()) write(item, 0);
  return { rows: rows.slice(0, MAX_ELEMENTS), cut: Math.max(walk.count, rows.length) > MAX_ELEMENTS };
};
