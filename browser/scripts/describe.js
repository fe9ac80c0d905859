// What a control is, what it is called, and what state it is in.

const WIDGET_ROLES = new Set([
  'button', 'checkbox', 'combobox', 'link', 'listbox', 'menuitem', 'menuitemcheckbox',
  'menuitemradio', 'option', 'radio', 'searchbox', 'slider', 'spinbutton', 'switch', 'tab',
  'textbox', 'treeitem',
]);
const INPUT_ROLES = new Map(Object.entries({
  button: 'button', submit: 'button', reset: 'button', image: 'button', checkbox: 'checkbox',
  radio: 'radio', range: 'slider', file: 'file', search: 'searchbox', color: 'color',
}));
const FIELD_TAGS = new Set(['input', 'select', 'textarea']);
const ARIA_FLAGS = ['checked', 'selected', 'pressed', 'expanded', 'invalid', 'required'];

const isField = (element) => FIELD_TAGS.has(element.localName);
const isToggle = (element) => element.localName === 'input' && /^(checkbox|radio)$/.test(element.type);
const isEditor = (element) =>
  element.isContentEditable && (element === document.body || !element.parentElement?.isContentEditable);

// A "show password" button changes a field's type, and not what it holds.
const concealed = new WeakSet();
function isConcealed(element) {
  if (element.localName === 'input') {
    const hint = element.getAttribute('autocomplete') || '';
    if (element.type === 'password' || hint.includes('password')) concealed.add(element);
  }
  return concealed.has(element);
}

function roleOf(element, tag = element.localName) {
  if (tag === 'select') return element.multiple || element.size > 1 ? 'listbox' : 'combobox';
  const stated = element.getAttribute('role');
  if (stated && WIDGET_ROLES.has(stated)) return stated;
  switch (tag) {
    case 'a': return element.hasAttribute('href') || element.hasAttribute('xlink:href') ? 'link' : null;
    case 'button': case 'summary': return 'button';
    case 'input': return INPUT_ROLES.get(element.type) || 'textbox';
    case 'textarea': return 'textbox';
    case 'video': case 'audio': return element.controls ? tag : null;
    case 'body': return element.isContentEditable ? 'textbox' : null;
  }
  return element.hasAttribute('contenteditable') && isEditor(element) ? 'textbox' : null;
}

function isDisabled(element) {
  return element.matches(':disabled') || !!element.closest('[aria-disabled="true"]');
}

// The text of a label, without that of the fields inside it.
function labelText(node) {
  if (node.nodeType === Node.TEXT_NODE) return node.data;
  if (node.nodeType !== Node.ELEMENT_NODE || isField(node)) return '';
  if (/^(script|style)$/.test(node.localName) || node.hasAttribute('hidden')) return '';
  if (node.localName === 'img' || node.localName === 'br') return ` ${node.alt || ''} `;
  return drawnChildren(node).map(labelText).join('');
}

function statedName(element) {
  const ids = element.getAttribute('aria-labelledby');
  if (ids) {
    const root = element.getRootNode();
    const parts = ids.split(/\s+/).map((id) => root.getElementById?.(id)).filter(Boolean);
    const name = squeeze(parts.map(labelText).join(' '));
    if (name) return name;
  }
  return squeeze(element.getAttribute('aria-label'));
}

const labelsText = (element) => squeeze([...(element.labels || [])].map(labelText).join(' '));

function nameOf(element, content) {
  const stated = statedName(element);
  if (stated) return stated;
  if (!isField(element)) {
    const drawn = element instanceof SVGElement && element.querySelector(':scope > title')?.textContent;
    return content || labelsText(element) || squeeze(drawn || element.getAttribute('title') || element.getAttribute('alt'));
  }
  if (/^(button|submit|reset|image)$/.test(element.type)) {
    const usual = { submit: 'Submit', reset: 'Reset' }[element.type];
    return squeeze(element.alt || element.value || element.title || usual);
  }
  return labelsText(element) || squeeze(element.placeholder || element.title);
}

function fieldState(element, name) {
  const state = [];
  if (element.localName === 'select') {
    state.push(`value=${quote([...element.selectedOptions].map((o) => squeeze(o.label)).join(', '))}`);
    state.push(`options=${element.length}`);
  } else if (isToggle(element)) {
    if (element.checked || element.indeterminate) state.push(element.indeterminate ? 'mixed' : 'checked');
  } else if (element.type === 'file') {
    if (element.files.length) state.push(`value=${quote([...element.files].map((f) => f.name).join(', '))}`);
  } else if (INPUT_ROLES.get(element.type) !== 'button') {
    if (!/^(text|textarea|search|range|color)$/.test(element.type)) state.push(`type=${element.type}`);
    if (element.localName === 'textarea') state.push('multiline');
    const hidden = isConcealed(element); // Asked even while it is empty, so that it is remembered.
    if (element.value) state.push(hidden ? 'filled' : `value=${quote(element.value, 200)}`);
    else if (element.placeholder && squeeze(element.placeholder) !== name) {
      state.push(`placeholder=${quote(element.placeholder, 60)}`);
    }
    if (element.type === 'range') state.push(`min=${Number(element.min) || 0}`, `max=${Number(element.max || 100)}`);
    if (element.readOnly) state.push('readonly');
  }
  if (element.required) state.push('required');
  if (element.matches(':user-invalid')) state.push('invalid');
  return state;
}

function ariaState(element) {
  const state = [];
  for (const flag of ARIA_FLAGS) {
    const value = element.getAttribute(`aria-${flag}`);
    if (value === 'true') state.push(flag);
    else if (value === 'mixed') state.push('mixed');
    else if (value === 'false' && flag === 'expanded') state.push('collapsed');
  }
  const value = element.getAttribute('aria-valuetext') || element.getAttribute('aria-valuenow');
  if (value && !isField(element)) state.push(`value=${quote(value)}`);
  return state;
}

// All that an icon without a name has to say for itself.
function hintOf(element) {
  for (const source of [element, element.firstElementChild]) {
    for (const attribute of ['href', 'name', 'id', 'class', 'src']) {
      const value = squeeze(source?.getAttribute(attribute));
      if (value && !value.startsWith('data:')) return [`${attribute}=${quote(value, 50)}`];
    }
  }
  return [];
}

function scrollState(element) {
  const below = element.scrollHeight - element.clientHeight - element.scrollTop;
  const beside = element.scrollWidth - element.clientWidth;
  const state = [`above=${Math.round(element.scrollTop)}px`, `below=${Math.max(0, Math.round(below))}px`];
  return beside > 1 ? [...state, 'sideways'] : state;
}

function describeControl(line, withLinks) {
  const { element, role, content } = line;
  const editor = !isField(element) && element.isContentEditable;
  const name = nameOf(element, editor ? '' : content);
  const state = isField(element) ? fieldState(element, name) : [];
  if (editor && content) state.push(isConcealed(element) ? 'filled' : `value=${quote(content, 200)}`);
  else if (content && !name.includes(content)) state.push(`text=${quote(content)}`);
  state.push(...ariaState(element));
  if (element.localName === 'summary') state.push(element.parentElement?.open ? 'expanded' : 'collapsed');
  if (line.scrolls) state.push(...(role === 'scrollable' ? [] : ['scrollable']), ...scrollState(element));
  if (withLinks && role === 'link' && typeof element.href === 'string') state.push(`href=${quote(element.href, 300)}`);
  else if (!name) state.push(...hintOf(element));
  if (line.disabled) state.push('disabled');
  if (line.covered) state.push('covered');
  return [role, quote(name, 150), ...new Set(state)].join(' ');
}

function describeFrame({ element, covered }) {
  const name = nameOf(element, '');
  return ['frame', name && quote(name), covered && 'covered'].filter(Boolean).join(' ');
}

// How an error or a reply names any element.
function mention(element) {
  const editable = isField(element) || element.isContentEditable;
  const name = nameOf(element, editable ? '' : squeeze(element.innerText ?? element.textContent) || squeeze(labelText(element)));
  return `${roleOf(element) || `<${element.localName}>`} ${quote(name, 60)}`;
}
