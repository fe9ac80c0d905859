// Text fields, pickers, dropdowns and file fields.

const PICKERS = new Map(Object.entries({
  date: '2031-03-09', time: '14:30', 'datetime-local': '2031-03-09T14:30', month: '2031-03',
  week: '2031-W10', color: '#336699', range: 'a number within its range and on a step',
}));
const NOT_TEXT = /^(button|submit|reset|image|checkbox|radio|file|hidden)$/;

const takesText = (e) => e.localName === 'textarea' || (e.localName === 'input' && !NOT_TEXT.test(e.type)) || !!isEditor(e);
const valueOf = (field) => (isField(field) ? field.value : field.innerText.replace(/\n$/, ''));

// The element itself, or the one thing of its kind that it wraps.
function fieldIn(element, test) {
  if (test(element)) return element;
  const inside = [...drawnElements(element)].filter(test);
  return inside.length === 1 ? inside[0] : null;
}

api.kind = (key) => {
  const element = recall(key);
  const role = roleOf(element);
  if (isToggle(element) || /^(checkbox|radio|switch|menuitemcheckbox|menuitemradio)$/.test(role)) return 'toggle';
  if (element.localName === 'select') return 'select';
  if (element.localName === 'input' && element.type === 'file') return 'file';
  return /^(combobox|listbox)$/.test(role) && (!takesText(element) || element.readOnly) ? 'menu' : 'text';
};

api.isChecked = (key) => {
  const element = api.element(key);
  return isToggle(element) ? element.checked : element?.getAttribute('aria-checked') === 'true';
};

let typing = null;

// Focus the field, and select what typing is to replace.
api.startTyping = async (key, clear) => {
  const element = recall(key);
  const field = fieldIn(element, (e) => takesText(e) && (e === element || isShown(e)));
  if (!field) {
    const advice = element.localName === 'select' ? ' Use browser_select_dropdown_option.' : '';
    throw refuse(`${mention(element)} does not take text.${advice}`);
  }
  await readySpot(field, true);
  noteAction(element);
  typing = field;
  field.focus({ preventScroll: true });
  const name = mention(field);
  if (field.readOnly) throw refuse(`${name} is read-only. If it opens a picker, click it.`);
  if (focused() !== field) throw notYet(`${name} does not take the focus.`);
  return {
    name,
    value: api.selectText(clear),
    // The origin, not the URL: an about:blank frame is its parent's, and a sandboxed one nobody's.
    host: origin === 'null' ? '' : new URL(origin).hostname,
    picker: field.localName === 'input' && PICKERS.has(field.type),
    multiline: field.localName !== 'input',
    limit: field.maxLength ?? -1,
    concealed: isConcealed(field),
    wantsKeys: !!listeners.get(field)?.has('key'),
  };
};

// Selects all of the field's text, or puts the caret after it. Gives that text.
api.selectText = (all) => {
  if (isField(typing)) typing.select();
  else getSelection().selectAllChildren(typing);
  if (!all) getSelection().modify('move', 'forward', 'documentboundary');
  return valueOf(typing);
};

api.typed = () => ({ value: valueOf(typing), focused: focused() === typing, present: typing.isConnected });

// Asked as the last key is sent, this answers as soon as the page has handled it, and so does not
// queue behind the drawing of the next frame. `keysSent` covers a page that swallows the event.
api.typedAfterKey = () => new Promise((resolve) => {
  api.keysSent = () => {
    removeEventListener('keyup', api.keysSent);
    resolve(api.typed());
  };
  addEventListener('keyup', api.keysSent);
});

api.insertSecret = (text) => {
  if (focused() !== typing) throw refuse(`${mention(typing)} lost the focus, so nothing was typed.`);
  concealed.add(typing);
  typing.style.webkitTextSecurity = 'disc';
  document.execCommand('insertText', false, text);
  return api.typed();
};

// A picker or a dropdown has no text to type. It is put one step from the wanted value, unseen by
// the page, and a real arrow key takes that step, so the page gets a trusted event.
let stepping = null;

function hideSteps(event) {
  if (!stepping || !event.isTrusted) return;
  if (event.type === 'change' && stepping.isRight()) stepping.heard = true;
  else if (event.type !== 'input' || !stepping.isRight()) event.stopImmediatePropagation();
}

function startStepping(field, set, isRight, keys) {
  field.focus({ preventScroll: true });
  for (const type of ['keydown', 'keyup', 'input', 'change']) addEventListener(type, hideSteps, true);
  stepping = { field, set, isRight, heard: false };
  // Events from inside a shadow root do not all reach the window, and on macOS arrows open menus.
  const usable = focused() === field && field.getRootNode() === document && !navigator.platform.startsWith('Mac');
  return usable ? keys() : [];
}

api.startPicking = (value) => {
  const field = typing;
  const trial = field.cloneNode();
  trial.value = value;
  const wanted = trial.value;
  const accepted = field.type === 'range' ? value !== '' && Number(wanted) === Number(value)
    : field.type === 'color' ? wanted === value.toLowerCase() : !!wanted || !value;
  if (!accepted) throw refuse(`${mention(field)} takes a value like this: ${PICKERS.get(field.type)}.`);
  if (trial.validity.rangeUnderflow || trial.validity.rangeOverflow) {
    throw refuse(`${mention(field)} takes values from ${field.min || 'any'} to ${field.max || 'any'}.`);
  }
  const set = () => (field.value = wanted);
  return startStepping(field, set, () => field.value === wanted, () => {
    if (!wanted || field.type === 'color') return [];
    set();
    return Number(wanted) === Number(field.min || 0) ? ['ArrowUp', 'ArrowDown'] : ['ArrowDown', 'ArrowUp'];
  });
};

api.finishStepping = async () => {
  const { field, set, isRight, heard } = stepping;
  stepping = null;
  if (!heard) {
    set();
    field.dispatchEvent(new Event('input', { bubbles: true, composed: true }));
    field.dispatchEvent(new Event('change', { bubbles: true }));
  }
  await api.afterInput();
  if (!isRight()) throw refuse(`The page was told of the choice, and then changed ${mention(field)} to another value.`);
};

api.stopStepping = () => void (stepping = null);

const optionText = (option) => squeeze(option.localName === 'option' ? option.label : nameOf(option, squeeze(labelText(option))));

function optionsOf(element) {
  const select = fieldIn(element, (e) => e.localName === 'select');
  if (select) return [...select.options];
  if (element.list) return [...element.list.options];
  const isOption = (e) => /^(option|menuitem\w*)$/.test(e.getAttribute('role'));
  const ids = `${element.getAttribute('aria-controls') ?? ''} ${element.getAttribute('aria-owns') ?? ''}`;
  const lists = ids.split(/\s+/).map((id) => element.getRootNode().getElementById(id) || document.getElementById(id));
  const own = [element, ...lists].filter(Boolean).flatMap((list) => [...drawnElements(list)].filter(isOption));
  if (own.length || (focused() !== element && element.getAttribute('aria-expanded') !== 'true')) return [...new Set(own)];
  // An open menu that is drawn elsewhere in the page, and is not tied to its button.
  return [...drawnElements(document.documentElement)].filter((e) => isOption(e) && isShown(e));
}

api.options = (key) => {
  const element = recall(key);
  const options = optionsOf(element).map((option) => ({
    text: optionText(option),
    selected: option.selected ?? option.getAttribute('aria-selected') === 'true',
    disabled: isDisabled(option),
    shown: isShown(option),
  }));
  return { name: mention(element), native: !!fieldIn(element, (e) => e.localName === 'select'), options };
};

// The whole text must match: "Guinea" is not "Guinea-Bissau".
function optionFor(element, text) {
  const wanted = squeeze(text);
  const options = optionsOf(element);
  const tests = [
    (o) => optionText(o) === wanted,
    (o) => optionText(o).toLowerCase() === wanted.toLowerCase(),
    (o) => o.getAttribute('value') === text,
  ];
  for (const test of tests) {
    const matches = options.filter(test);
    const usable = matches.find((option) => !isDisabled(option));
    if (usable) return usable;
    if (matches.length) throw notYet(`The option ${quote(wanted)} is disabled.`);
  }
  const near = options.filter((o) => optionText(o).toLowerCase().includes(wanted.toLowerCase()));
  const some = (near.length ? near : options).slice(0, 12).map((o) => quote(optionText(o), 60));
  throw notYet(`${mention(element)} has no option ${quote(wanted)}. It has: ${some.join(', ') || 'none'}.`);
}

api.menuOption = (key, text) => enrol(optionFor(api.element(key), text), true);

api.startSelecting = async (key, text) => {
  const element = recall(key);
  const select = fieldIn(element, (e) => e.localName === 'select');
  await readySpot(isShown(select) ? select : element, true);
  const option = optionFor(select, text);
  noteAction(element);
  const chosen = { name: mention(select), text: optionText(option) };
  if (option.selected) return { ...chosen, keys: null };
  const keys = startStepping(select, () => (option.selected = true), () => option.selected, () => {
    const usable = [...select.options].filter((o) => !isDisabled(o) && getComputedStyle(o).display !== 'none');
    const at = usable.indexOf(option);
    if (select.multiple || at < 0 || usable.length < 2) return [];
    usable[at ? at - 1 : 1].selected = true;
    return [at ? 'ArrowDown' : 'ArrowUp'];
  });
  return { ...chosen, keys };
};

api.checkFileField = (key) => {
  const field = recall(key);
  if (isDisabled(field)) throw notYet(`${mention(field)} is disabled.`);
};

// For a browser that cannot read our disk. The file comes in parts, in base64.
let fileParts = [];
const fromBase64 = (text) => Uint8Array.from(atob(text), (character) => character.charCodeAt(0));

api.addFilePart = (part, isFirst) => {
  if (isFirst) fileParts = [];
  fileParts.push(fromBase64(part));
};

api.attachFile = (field, name, type) => {
  const transfer = new DataTransfer();
  transfer.items.add(new File(fileParts.splice(0), name, { type }));
  field.files = transfer.files;
  field.dispatchEvent(new Event('input', { bubbles: true, composed: true }));
  field.dispatchEvent(new Event('change', { bubbles: true }));
};
