// An element's ARIA role, name, value and states.

const MOST_NAME_CHARACTERS = 500;
const MOST_VALUE_CHARACTERS = 2000;
const wordSet = (words) => new Set(words.split(' '));

const ROLE_OF_TAG = {
  __proto__: null,
  button: 'button', summary: 'button', textarea: 'textbox', option: 'option', img: 'img', canvas: 'img',
  video: 'img', progress: 'progressbar', meter: 'meter', dialog: 'dialog', iframe: 'document',
  frame: 'document', nav: 'navigation', main: 'main', aside: 'complementary', form: 'form',
  fieldset: 'group', ul: 'list', ol: 'list', li: 'listitem', table: 'table', tr: 'row', td: 'cell',
  h1: 'heading', h2: 'heading', h3: 'heading', h4: 'heading', h5: 'heading', h6: 'heading',
};
const ROLE_OF_INPUT = {
  __proto__: null,
  button: 'button', submit: 'button', reset: 'button', image: 'button', file: 'button', color: 'button',
  checkbox: 'checkbox', radio: 'radio', range: 'slider', number: 'spinbutton', search: 'searchbox',
};
const SHAPES = wordSet('circle ellipse rect polygon polyline line path');
const NAMED_BY_CONTENT = wordSet(
  'button link heading option tab menuitem menuitemcheckbox menuitemradio checkbox radio switch tooltip treeitem',
);
const FIELDS = wordSet('textbox searchbox spinbutton combobox slider progressbar meter');
const CLICK_EVENTS = wordSet('click dblclick mousedown mouseup pointerdown pointerup');

const clickTargets = new WeakSet();
EventTarget.prototype.addEventListener = function (type, listener, options) {
  if (this && CLICK_EVENTS.has(type)) clickTargets.add(this);
  return nativeListen.call(this ?? window, type, listener, options);
};

const tidy = (text) => text.replace(/\s+/g, ' ').trim();
const shortened = (text, most) => (text.length > most ? `${text.slice(0, most)}…` : text).toWellFormed();

// A box to tick or a file field is often shrunk out of sight, and its label drawn in its place.
const isStandIn = ({ control }) =>
  (control?.type === 'file' || (/checkbox|radio/.test(control?.type) && control.checkVisibility())) &&
  !hasArea(control.getBoundingClientRect(), 1);

const roleOf = (element, tag) => {
  const explicit = /^[a-z-]+/.exec(element.getAttribute('role') ?? '')?.[0];
  if (explicit) return explicit === 'presentation' || explicit === 'none' ? undefined : explicit;
  switch (tag) {
    case 'a': return element.hasAttribute('href') ? 'link' : undefined;
    case 'label': return isStandIn(element) ? roleOf(element.control, 'input') : undefined;
    case 'input': return ROLE_OF_INPUT[element.type] ?? (element.list ? 'combobox' : 'textbox');
    case 'select': return isDropDown(element) ? 'combobox' : 'listbox';
    case 'th': return element.scope === 'row' ? 'rowheader' : 'columnheader';
  }
  if ((tag === 'body' || element.hasAttribute('contenteditable')) && element.isContentEditable) return 'textbox';
  return ROLE_OF_TAG[tag] ?? (SHAPES.has(tag) ? 'graphics-symbol' : undefined);
};

const isClickable = (element, style, parentCursor) =>
  element !== document.body && element !== document.documentElement && !element.control?.checkVisibility() &&
  (clickTargets.has(element) || element.onclick || element.onmousedown || element.draggable || element.tabIndex >= 0 ||
    (style.cursor !== parentCursor && /pointer|move|grab|resize/.test(style.cursor)));

const childNodesOf = (node) => {
  if (node.localName === 'slot' && node.assignedNodes().length) return node.assignedNodes();
  return (shadowRootOf(node) ?? node).childNodes;
};

const textWithin = (node) => {
  let text = '';
  for (const child of childNodesOf(node)) {
    if (text.length > MOST_NAME_CHARACTERS) break;
    if (child.nodeType === Node.TEXT_NODE) {
      text += child.data;
    } else if (child.nodeType === Node.ELEMENT_NODE && !child.matches('input, select, textarea, ul, ol, [aria-hidden=true]')) {
      const { display, visibility } = getComputedStyle(child);
      if (display === 'none' || visibility !== 'visible') continue;
      const gap = display === 'inline' && !child.matches('br, img[alt]:not([alt=""])') ? '' : ' ';
      text += gap + (child.getAttribute('aria-label') ?? child.getAttribute('alt') ?? (child.localName === 'svg' && child.querySelector(':scope > title')?.textContent || textWithin(child))) + gap;
    }
  }
  return text;
};

// An icon without words is called after its picture's file.
const pictureName = (element, style) => {
  const address = element.currentSrc || `${style.content} ${style.backgroundImage}`;
  return /https?:[^"?#]*\/([^/"?#]+)\.\w+/.exec(address)?.[1] ?? '';
};

const nameOf = (element, tag, role, style) => {
  const root = element.getRootNode();
  const labels = element.getAttribute('aria-labelledby')?.split(' ').map((id) => root.getElementById(id));
  let name = tidy(labels?.filter(Boolean).map(textWithin).join(' ') || element.getAttribute('aria-label') || '');
  if (!name && tag !== 'button' && element.labels) name = tidy([...element.labels].map(textWithin).join(' '));
  if (!name && tag === 'input' && role === 'button') {
    name = { file: 'Choose file', color: 'Colour', image: element.alt }[element.type] ??
      (element.value || { submit: 'Submit', reset: 'Reset' }[element.type]);
  }
  if (!name && tag === 'fieldset') name = element.querySelector(':scope > legend')?.textContent;
  if (!name && NAMED_BY_CONTENT.has(role)) name = tidy(tag === 'option' ? element.label : textWithin(element));
  name ||= element.getAttribute('alt') || element.getAttribute('title') || element.getAttribute('placeholder');
  name ||= SHAPES.has(tag) || tag === 'canvas' ? tag : '';
  if (!name && !FIELDS.has(role) && !element.firstChild) name = pictureName(element, style);
  return shortened(tidy(name), MOST_NAME_CHARACTERS);
};

const valueOf = (element, tag, role, style) => {
  if (tag === 'select') return role === 'combobox' ? element.selectedOptions[0]?.label ?? '' : '';
  if (tag === 'input' && element.type === 'file') return [...element.files].map((file) => file.name).join(', ');
  if (!FIELDS.has(role) && !isColorField(element)) return '';
  const value = element.value ?? element.ariaValueText ?? element.ariaValueNow ??
    (role === 'textbox' || role === 'searchbox' ? element.innerText : '');
  const isMasked = element.type === 'password' || style.webkitTextSecurity !== 'none';
  return shortened(isMasked ? '•'.repeat(`${value}`.length) : `${value}`, MOST_VALUE_CHARACTERS);
};

const statesOf = (element, tag, role) => {
  const states = [];
  const says = (name) => element.getAttribute(name) === 'true';
  if ((element.control ?? element).checked === true || says('aria-checked')) states.push('checked');
  if (element.selected === true || says('aria-selected')) states.push('selected');
  if (says('aria-pressed')) states.push('pressed');
  const isOpen = tag === 'summary' ? element.parentNode.open : picker?.field === element && picker.box.role !== 'alert';
  if (isOpen || says('aria-expanded')) states.push('expanded');
  if (element.disabled === true || says('aria-disabled')) states.push('disabled');
  if (element.readOnly && FIELDS.has(role)) states.push('readonly');
  return states;
};
