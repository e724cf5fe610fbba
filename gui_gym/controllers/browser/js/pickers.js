// Drop-down lists, calendars, colour choosers and validation messages, drawn inside the page.
// The browser's own are separate windows: they miss the screenshot and stop frames for good.

const PICKER_ICON_WIDTH = 22;
const CALENDAR_TYPES = ['date', 'datetime-local', 'month', 'week'];
const PICKER_STYLE = `
  :host { all: initial !important; position: fixed !important; }
  .box { position: fixed; display: grid; overflow: hidden auto; box-sizing: border-box; cursor: default;
    max-width: 100vw; background: #fff; color: #000; border: 1px solid #767676; font: 12px sans-serif; }
  .box > * { padding: 2px 4px; white-space: nowrap; min-height: 14px; }
  .grid > * { padding: 2px; min-width: 16px; text-align: center; }
  [aria-selected=true] { background: #1967d2; color: #fff; }
  [aria-disabled=true] { color: #999; }
  [role=alert] { white-space: normal; background: #fff8e1; }
  @media (pointer: coarse) { .box { font-size: 15px; } .box > * { padding: 9px 12px; } }`;

let picker = null;
let pickerWanted = null;
let swallowsClick = false;

const isDropDown = (element) => element instanceof HTMLSelectElement && !element.multiple && element.size <= 1;
const hasCalendarIcon = (element) =>
  element instanceof HTMLInputElement && [...CALENDAR_TYPES, 'time'].includes(element.type);
const isColorField = (element) => element instanceof HTMLInputElement && element.type === 'color';
const isEditable = (element) => !element.matches(':disabled') && !element.readOnly;
const padded = (number, digits = 2) => `${number}`.padStart(digits, '0');

const closePicker = () => {
  picker?.host.remove();
  picker = null;
};

const commit = (field, property, value) => {
  closePicker();
  if (field[property] === value) return;
  // Frameworks watch the element's own setter, and would take this for their own change.
  Reflect.set(field instanceof HTMLInputElement ? HTMLInputElement.prototype : field, property, value, field);
  for (const type of ['input', 'change']) field.dispatchEvent(new Event(type, { bubbles: true }));
};

// A cell is { text, role, name, pick, selected, disabled, span, color }.
const showPicker = (field, { role, columns = 1, cells }) => {
  closePicker();
  const host = document.createElement('div');
  const root = host.attachShadow({ mode: 'closed' });
  adoptStyle(root, PICKER_STYLE);
  const box = root.appendChild(document.createElement('div'));
  Object.assign(box, { role, className: columns > 1 ? 'box grid' : 'box' });
  box.style.gridTemplateColumns = `repeat(${columns}, auto)`;
  for (const cell of cells) {
    cell.node = box.appendChild(document.createElement('div'));
    Object.assign(cell.node, { textContent: cell.text, role: cell.role ?? null, ariaLabel: cell.name ?? null });
    Object.assign(cell.node, { ariaSelected: !!cell.selected, ariaDisabled: !!cell.disabled });
    Object.assign(cell.node.style, { gridColumn: `span ${cell.span ?? 1}`, background: cell.color ?? '' });
  }
  host.popover = 'manual';
  (field.closest(':modal') ?? document.documentElement).append(host);
  host.showPopover();
  place(box, field.getBoundingClientRect(), columns === 1);
  picker = { field, host, root, box, cells, typed: '' };
  highlight(cells.find((cell) => cell.selected));
};

const place = (box, field, matchesWidth) => {
  if (matchesWidth) box.style.minWidth = `${Math.min(field.width, innerWidth)}px`;
  const room = Math.max(innerHeight - field.bottom, field.top);
  box.style.maxHeight = `${matchesWidth ? Math.max(room, 60) : innerHeight}px`;
  const { offsetWidth: width, offsetHeight: height } = box;
  box.style.left = `${Math.max(0, Math.min(field.left, innerWidth - width))}px`;
  box.style.top = `${field.bottom + height <= innerHeight ? field.bottom : Math.max(0, field.top - height)}px`;
};

const highlight = (chosen) => {
  if (!chosen) return;
  for (const cell of picker.cells) cell.node.ariaSelected = cell.selected = cell === chosen;
  const { box } = picker;
  const { offsetTop, offsetHeight } = chosen.node;
  box.scrollTop = Math.max(Math.min(box.scrollTop, offsetTop), offsetTop + offsetHeight - box.clientHeight);
};

const optionList = (select) => ({
  role: 'listbox',
  cells: [...select.querySelectorAll('option, optgroup')]
    .filter((item) => getComputedStyle(item).display !== 'none')
    .map((item) => item instanceof HTMLOptGroupElement ? { text: item.label, disabled: true } : {
      text: item.label,
      role: 'option',
      selected: item.selected,
      disabled: item.matches(':disabled'),
      pick: () => commit(select, 'selectedIndex', item.index),
    }),
});

const valueCell = (input, value, cell) => ({
  selected: value === input.value,
  disabled: (input.min && value < input.min) || (input.max && value > input.max),
  pick: () => commit(input, 'value', value),
  ...cell,
});

const timeList = (input) => ({
  role: 'listbox',
  cells: Array.from({ length: 96 }, (_, quarter) => {
    const time = `${padded(quarter >> 2)}:${padded((quarter % 4) * 15)}`;
    return valueCell(input, time, { text: time, role: 'option' });
  }),
});

const valueOfDay = (input, day) => {
  const scratch = Object.assign(document.createElement('input'), { type: input.type });
  scratch.valueAsNumber = input.type === 'month'
    ? (day.getUTCFullYear() - 1970) * 12 + day.getUTCMonth()
    : +day + (input.type === 'datetime-local' ? input.valueAsNumber % 864e5 || 0 : 0);
  return scratch.value;
};

const calendar = (input, shown) => {
  shown ??= input.valueAsDate ?? new NativeDate(input.valueAsNumber || currentDate());
  const dayOf = (months, day) => new NativeDate(NativeDate.UTC(shown.getUTCFullYear(), shown.getUTCMonth() + months, day));
  const turn = (text, name, months) =>
    ({ text, name, role: 'button', pick: () => showPicker(input, calendar(input, dayOf(months, 1))) });
  const title = shown.toLocaleString('en-US', { month: 'short', year: 'numeric', timeZone: 'UTC' });
  const days = Array.from({ length: dayOf(1, 0).getUTCDate() }, (_, index) =>
    valueCell(input, valueOfDay(input, dayOf(0, index + 1)), { text: index + 1, role: 'gridcell' }));
  return {
    role: 'dialog',
    columns: 7,
    cells: [
      turn('«', 'Previous year', -12), turn('‹', 'Previous month', -1), { text: title, span: 3 },
      turn('›', 'Next month', 1), turn('»', 'Next year', 12),
      ...[...'SMTWTFS'].map((text) => ({ text, disabled: true })),
      ...Array.from({ length: dayOf(0, 1).getUTCDay() }, () => ({ text: '' })),
      ...days,
    ],
  };
};

const PALETTE = Object.entries({
  black: '#000000', gray: '#808080', silver: '#c0c0c0', white: '#ffffff', maroon: '#800000', red: '#ff0000',
  orange: '#ffa500', yellow: '#ffff00', olive: '#808000', lime: '#00ff00', green: '#008000', teal: '#008080',
  aqua: '#00ffff', blue: '#0000ff', navy: '#000080', purple: '#800080', fuchsia: '#ff00ff', pink: '#ffc0cb',
});

const palette = (input) => ({
  role: 'dialog',
  columns: 6,
  cells: [
    { text: input.value, role: 'textbox', name: 'Hex colour', span: 6 },
    ...PALETTE.map(([name, color]) => valueCell(input, color, { text: '', role: 'button', name, color })),
  ],
});

const contentFor = (field) => {
  if (isDropDown(field)) return optionList(field);
  if (isColorField(field)) return palette(field);
  return field.type === 'time' ? timeList(field) : calendar(field);
};

const wantPicker = (field) => {
  if (isEditable(field)) pickerWanted = field;
};

const openInsteadOfDefault = (field, event) => insteadOfDefault(event, (wasRefused) => wasRefused || wantPicker(field));

const updatePicker = () => {
  const field = pickerWanted;
  pickerWanted = null;
  if (field) {
    field.focus({ preventScroll: true });
    showPicker(field, contentFor(field));
  } else if (picker && !isColorField(picker.field) && !picker.field.checkVisibility()) {
    closePicker();
  }
};

const swallow = (event) => {
  event.preventDefault();
  event.stopImmediatePropagation();
};

const targetOf = (event) => {
  const target = event.composedPath()[0];
  if (!shadowRoots.has(target)) return target;
  return event instanceof MouseEvent ? elementAt(event.clientX, event.clientY) : focusedElement();
};

const typeInPicker = (character) => {
  picker.typed += character.toLowerCase();
  if (!isColorField(picker.field)) {
    highlight(picker.cells.find((cell) => cell.pick && `${cell.text}`.toLowerCase().startsWith(picker.typed)));
    return;
  }
  picker.cells[0].node.textContent = picker.typed;
  const hex = /#?([0-9a-f]{6})$/.exec(picker.typed);
  if (hex) commit(picker.field, 'value', `#${hex[1]}`);
};

const pressInPicker = ({ key }) => {
  const choices = picker.cells.filter((cell) => cell.pick && !cell.disabled);
  const current = choices.findIndex((cell) => cell.selected);
  const moves = { ArrowDown: current + 1, ArrowRight: current + 1, ArrowUp: current - 1, ArrowLeft: current - 1, Home: 0, End: choices.length - 1 };
  if (key in moves) highlight(choices[moves[key]]);
  else if ((key === 'Enter' || key === 'Tab') && current >= 0) choices[current].pick();
  else if (key === 'Escape' || key === 'Enter' || key === 'Tab') closePicker();
  else if (key === 'Backspace') picker.typed = picker.typed.slice(0, -1);
  else if (key.length === 1) typeInPicker(key);
};

listen('pointerdown mousedown pointerup mouseup click dblclick keydown', (event) => {
  if (event.type === 'pointerdown' || event.type === 'keydown') {
    if (picker?.box.role === 'alert') closePicker();
    swallowsClick = !!picker && event.type === 'pointerdown';
  }
  if (!event.isTrusted) return;
  if (event.type === 'keydown' && picker) {
    swallow(event);
    pressInPicker(event);
  } else if (swallowsClick) {
    // Cancelling pointerdown would hide mousedown, which must be cancelled to keep the focus.
    if (event.type === 'pointerdown') event.stopImmediatePropagation();
    else swallow(event);
    if (event.type !== 'mouseup' || !picker) return;
    const hit = picker.root.elementFromPoint(event.clientX, event.clientY);
    const cell = picker.cells.find(({ node }) => node === hit);
    if (!picker.box.contains(hit)) closePicker();
    else if (cell?.pick && !cell.disabled) cell.pick();
  }
});

listen('mousedown click keydown', (event) => {
  const field = targetOf(event);
  if (event.type === 'click') {
    const isOnIcon = hasCalendarIcon(field) && event.clientX > field.getBoundingClientRect().right - PICKER_ICON_WIDTH;
    if (isColorField(field) || isOnIcon) openInsteadOfDefault(field, event);
  } else if (event.type === 'mousedown') {
    if (event.isTrusted && event.button === 0 && isDropDown(field)) openInsteadOfDefault(field, event);
  } else if (event.isTrusted && (isDropDown(field) || hasCalendarIcon(field))) {
    const opens = [' ', 'F4', ...(event.altKey ? ['ArrowDown', 'ArrowUp'] : [])];
    // Our style does not reach a shadow root, so there the icon can have the focus.
    if (isDropDown(field) || field.getRootNode() !== document) opens.push('Enter');
    if (opens.includes(event.key)) openInsteadOfDefault(field, event);
  }
});

for (const { prototype } of [HTMLInputElement, HTMLSelectElement]) {
  prototype.showPicker = function () {
    if (isDropDown(this) || isColorField(this) || hasCalendarIcon(this)) wantPicker(this);
  };
}

replaceMethod(HTMLInputElement.prototype, 'click', (click) => function () {
  if (isColorField(this) && !this.isConnected) wantPicker(this);
  else click.call(this);
});

let isCheckingSilently = false;
for (const { prototype } of [HTMLFormElement, HTMLInputElement, HTMLSelectElement, HTMLTextAreaElement]) {
  replaceMethod(prototype, 'checkValidity', (check) => function () {
    isCheckingSilently = true;
    const isValid = check.call(this);
    isCheckingSilently = false;
    return isValid;
  });
}

listen('invalid', (event) => {
  if (isCheckingSilently) return;
  event.preventDefault();
  if (picker) return;
  event.target.focus();
  showPicker(event.target, { role: 'alert', cells: [{ text: event.target.validationMessage }] });
});

// The browser's own menu is no part of the page, and would take the keys that follow.
listen('contextmenu', (event) => event.preventDefault());
