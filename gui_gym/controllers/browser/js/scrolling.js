// The wheel and the scrollbars. The browser draws the bars, but is never told of a press on one.

const ARROW_PIXELS = 40;
const PAGE_SHARE = 0.875;
const STANDARD_BAR = { thickness: 15, arrow: 18, leastThumb: 17 };
const AXES = [
  { name: 'vertical', start: 'top', end: 'bottom', offset: 'scrollTop', size: 'clientHeight', total: 'scrollHeight', overflow: 'overflowY' },
  { name: 'horizontal', start: 'left', end: 'right', offset: 'scrollLeft', size: 'clientWidth', total: 'scrollWidth', overflow: 'overflowX' },
];

let dragThumb = null;

const scrollBy = (element, axis, distance) => {
  const before = element[axis.offset];
  element.scrollBy({ [axis.start]: distance, behavior: 'instant' });
  return element[axis.offset] !== before;
};

// The boxes inside an element's border, with and without its scrollbars.
const scrollBoxes = (element) => {
  const { clientWidth, clientHeight } = element;
  if (element === document.scrollingElement) {
    return [[innerWidth, innerHeight], [clientWidth, clientHeight]].map(([right, bottom]) => ({ left: 0, top: 0, right, bottom }));
  }
  const rect = element.getBoundingClientRect();
  const style = getComputedStyle(element);
  const scale = rect.width / element.offsetWidth || 1;
  const border = (side) => parseFloat(style[`border${side}Width`]) * scale;
  const [left, top] = [rect.left + element.clientLeft * scale, rect.top + element.clientTop * scale];
  return [
    { left: rect.left + border('Left'), top, right: rect.right - border('Right'), bottom: rect.bottom - border('Bottom') },
    { left, top, right: left + clientWidth * scale, bottom: top + clientHeight * scale },
  ];
};

const scrollbarsOf = (element) => {
  if (HAS_TOUCH || !element?.clientWidth) return [];
  const [outer, inner] = scrollBoxes(element);
  const side = inner.left - outer.left > 2 ? { left: outer.left, right: inner.left } : { left: inner.right, right: outer.right };
  const boxes = [{ ...inner, ...side }, { ...inner, top: inner.bottom, bottom: outer.bottom }];
  const hasGrip = getComputedStyle(element).resize !== 'none' && outer.bottom - inner.bottom <= 2;
  if (hasGrip) boxes[0].bottom -= STANDARD_BAR.thickness;
  return AXES.map((axis, index) => ({ axis, box: boxes[index], range: element[axis.total] - element[axis.size] }))
    .filter(({ box }) => Math.min(box.right - box.left, box.bottom - box.top) > 2);
};

const pressBar = (element, { axis, box, range }, along) => {
  const length = box[axis.end] - box[axis.start];
  const thickness = box.right - box.left + box.bottom - box.top - length;
  const arrow = Math.round(thickness) === STANDARD_BAR.thickness ? Math.min(STANDARD_BAR.arrow, length / 2) : 0;
  const track = length - 2 * arrow;
  const thumb = Math.max(STANDARD_BAR.leastThumb, (track * element[axis.size]) / element[axis.total]);
  const offset = element[axis.offset];
  const place = along - box[axis.start] - arrow;
  const fromThumb = place - ((track - thumb) * offset) / range;
  if (place < 0 || place >= track) {
    scrollBy(element, axis, place < 0 ? -ARROW_PIXELS : ARROW_PIXELS);
  } else if (fromThumb < 0 || fromThumb >= thumb) {
    scrollBy(element, axis, Math.sign(fromThumb) * PAGE_SHARE * element[axis.size]);
  } else if (track > thumb) {
    dragThumb = (x, y) => {
      const wanted = offset + (((axis === AXES[0] ? y : x) - along) * range) / (track - thumb);
      scrollBy(element, axis, wanted - element[axis.offset]);
    };
  }
};

const askFrameAt = (frame, name, x, y, ...rest) => {
  const [left, top] = frameCorner(frame);
  return askFrame(frame.contentWindow, name, x - left, y - top, ...rest);
};

// Returns whether the point is on a scrollbar.
const pressScrollbar = (x, y, button) => {
  dragThumb = null;
  const hit = elementAt(x, y);
  if (hit?.contentWindow) {
    dragThumb = (...point) => askFrameAt(hit, 'dragScrollbar', ...point);
    return askFrameAt(hit, 'pressScrollbar', x, y, button);
  }
  const hasBars = hit && hit !== document.documentElement && /auto|scroll/.test(getComputedStyle(hit).overflow);
  for (const element of [document.scrollingElement, hasBars ? hit : null]) {
    const bar = scrollbarsOf(element).find(({ box }) =>
      x > box.left - 1 && x < box.right + 1 && y > box.top - 1 && y < box.bottom + 1);
    if (!bar) continue;
    if (button === 'left' && bar.range) pressBar(element, bar, bar.axis === AXES[0] ? y : x);
    return true;
  }
  return false;
};

const takesWheel = (element, axis) => {
  if (element !== document.scrollingElement) return /auto|scroll/.test(getComputedStyle(element)[axis.overflow]);
  const overflows = [document.documentElement, document.body ?? element].map((each) => getComputedStyle(each)[axis.overflow]);
  return !/hidden|clip/.test(overflows.find((overflow) => overflow !== 'visible'));
};

// Scrolls the innermost box around an element that can move, and returns whether there was one.
const scrollAround = (element, axis, distance) => {
  for (let node = element; node instanceof Element || node instanceof ShadowRoot; node = parentOf(node)) {
    if (node instanceof Element && takesWheel(node, axis) && scrollBy(node, axis, distance)) return true;
    if (node === picker?.box) return true;
  }
  return false;
};

// Returns whether something used the turn of the wheel.
const wheel = async (x, y, deltaX, deltaY, held) => {
  const hit = elementAt(x, y) ?? document.documentElement;
  if (hit.contentWindow && await askFrameAt(hit, 'wheel', x, y, deltaX, deltaY, held)) return true;
  const modifiers = Object.fromEntries(held.map((key) => [`${key}Key`, true]));
  const event = new WheelEvent('wheel', {
    clientX: x, clientY: y, deltaX, deltaY, wheelDeltaX: -deltaX, wheelDeltaY: -deltaY, ...modifiers,
    view: window, bubbles: true, cancelable: true, composed: true,
  });
  const isInPicker = picker?.box.contains(hit);
  if (!isInPicker) closePicker();
  if (!isInPicker && !hit.dispatchEvent(event)) return true;
  return scrollAround(hit, AXES[deltaY ? 0 : 1], deltaY || deltaX);
};
