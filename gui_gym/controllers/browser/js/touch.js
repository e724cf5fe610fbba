// A finger. Touches are real, but the browser's gestures run on real time and in the compositor, so
// every touch is kept from them. What it would have led to is done here, or sent by the controller.

let finger = null;

// Returns whether to touch. A slider or a draggable thing follows only the browser's own pointer.
const beginTouch = (x, y, isSwipe) => {
  const target = elementAt(x, y) ?? document.documentElement;
  finger = { target, x, y, isRefused: false, isPanning: false };
  if (target.contentWindow) return askFrameAt(target, 'beginTouch', x, y, isSwipe);
  if (!isSwipe && target.closest('input[type=range], [draggable=true]')) finger = null;
  return !!finger && RUNS_SCRIPTS;
};

if (HAS_TOUCH) {
  listen('touchstart touchmove touchend', (event) => {
    if (!event.isTrusted) return;
    insteadOfDefault(event, (wasRefused) => {
      if (finger && wasRefused) finger.isRefused = true;
    });
  });

  // A tap's mouse events come without pointer events, and a finger that scrolls sends no more.
  listen('pointerover pointerenter pointermove pointerdown pointerup pointerout pointerleave', (event) => {
    if (!finger || !event.isTrusted) return;
    if (event.pointerType === 'mouse' || finger.isPanning) event.stopImmediatePropagation();
    else finger.pointerId = event.pointerId;
  });

  listen('click', (event) => {
    if (finger && event.pointerType === 'mouse') Object.defineProperty(event, 'pointerType', { value: 'touch' });
  });
}

const firePointer = (type) => finger.target.dispatchEvent(new PointerEvent(type, {
  pointerType: 'touch', pointerId: finger.pointerId, isPrimary: true, clientX: finger.x, clientY: finger.y,
  view: window, bubbles: true, cancelable: true, composed: true,
}));

const allowsPan = (element, axis) => {
  const allowed = axis === AXES[0] ? /auto|manipulation|pan-(y|up|down)/ : /auto|manipulation|pan-(x|left|right)/;
  for (let node = element; node && node !== document; node = parentOf(node)) {
    if (!(node instanceof Element)) continue;
    if (!allowed.test(getComputedStyle(node).touchAction)) return false;
    if (takesWheel(node, axis)) break;
  }
  return true;
};

// Returns whether something took the move: the page's own handlers, or a box that scrolled.
const pan = async (deltaX, deltaY) => {
  if (!finger) return false;
  const { target } = finger;
  if (target.contentWindow && await askFrame(target.contentWindow, 'pan', deltaX, deltaY)) return true;
  finger.axis ??= AXES[Math.abs(deltaY) >= Math.abs(deltaX) ? 0 : 1];
  if (finger.isRefused || !allowsPan(target, finger.axis)) return true;
  if (!finger.isPanning) firePointer('pointercancel');
  finger.isPanning = true;
  if (!picker?.box.contains(target)) closePicker();
  const start = target.isConnected ? target : elementAt(finger.x, finger.y);
  return scrollAround(start, finger.axis, finger.axis === AXES[0] ? deltaY : deltaX);
};

const inTouchedFrame = (name, act) => () =>
  finger?.target.contentWindow ? askFrame(finger.target.contentWindow, name) : act();

// A page wider than the screen would get a second viewport, which only a pinch or a real pan moves.
const forbidZoomingOut = () => {
  if (window !== top || innerWidth <= nativeViewport.width + 1) return;
  const own = [...document.querySelectorAll('meta[name=viewport i]')].at(-1)?.content ?? 'width=980';
  const least = `, minimum-scale=${nativeViewport.scale}`;
  if (own.endsWith(least)) return;
  document.head?.append(Object.assign(document.createElement('meta'), { name: 'viewport', content: own + least }));
  // The viewport is fitted again only when the page's size changes.
  const rule = ownStyle.insertRule(':root { min-height: 9999px !important }');
  void innerWidth;
  ownStyle.deleteRule(rule);
};

const touchFunctions = {
  beginTouch,
  pan,
  zoom: () => nativeViewport.scale,
  holdTouch: inTouchedFrame('holdTouch', () => finger && !finger.isRefused && firePointer('contextmenu')),
  allowsTap: inTouchedFrame('allowsTap', () => !!finger && !finger.isRefused),
};
