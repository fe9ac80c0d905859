// Walk one document into lines in reading order: its text, its controls and its frames.

const UNREAD_TAGS = new Set(['script', 'style', 'noscript', 'template', 'head', 'defs', 'datalist', 'br']);
const OPAQUE_TAGS = new Set(['input', 'select', 'textarea', 'video', 'audio', 'canvas', 'img']);
const LIST_TAGS = new Set(['ul', 'ol', 'table', 'tbody']);
const NAME_CHARS = 150;
const NO_CONTROL = {};

const scrollsOn = (overflow) => overflow === 'auto' || overflow === 'scroll';
const isTiny = (box) => box.width < 2 || box.height < 2;

function hasMoreToScroll(element, style) {
  return (scrollsOn(style.overflowY) && element.scrollHeight > element.clientHeight + 1)
    || (scrollsOn(style.overflowX) && element.scrollWidth > element.clientWidth + 1);
}

// Put far beyond the edge of the page, where no scrolling leads.
function isParked(element) {
  const box = element.getBoundingClientRect();
  return box.right + scrollX < -500 && (element.offsetLeft ?? 0) < -500 && document.dir !== 'rtl';
}

// A checkbox or file field that is styled away, and is worked through its label.
function stoodInFor(label) {
  const field = label.control;
  if (!field || !(isToggle(field) || field.type === 'file')) return null;
  const box = field.getBoundingClientRect();
  return !isShown(field) || isTiny(box) || box.right + scrollX <= 0 ? field : null;
}

// Then the label's text is on the field's line, and needs none of its own.
function namesItsField(label) {
  const field = label.control;
  return !!field && isField(field) && (isShown(field) || !!stoodInFor(label)) && nameOf(field, '') === labelsText(field);
}

// The role of an element that only its behaviour shows to be a control.
function guessedRole(element, pointer) {
  const kinds = listeners.get(element);
  if (kinds?.has('everything')) return null;
  if (element.getAttribute('draggable') === 'true' || kinds?.has('drag')) return 'draggable';
  if (pointer || kinds?.has('click')) return 'clickable';
  if (kinds?.has('drop')) return 'dropzone';
  if (kinds?.has('hover')) return 'hoverable';
  return null;
}

// One listener on a list serves all of its items.
function delegatesToChildren(element, box) {
  if (LIST_TAGS.has(element.localName)) return true;
  const first = element.firstElementChild;
  const alike = first && first.nextElementSibling?.localName === first.localName;
  return !!alike && !isPageSized(box) && first.className === element.lastElementChild.className;
}

const isPageSized = (box) => box.width * box.height > 0.6 * innerWidth * innerHeight;

class Reader {
  lines = [];
  listed = new Set();
  text = '';
  start = null;
  prefix = '';

  addText(text, node, scope) {
    if (!this.start) {
      if (!/\S/.test(text)) return;
      this.start = { node, clip: scope.clip };
    }
    this.text += text;
  }

  endLine() {
    if (!this.start) return;
    const text = squeeze(this.text).replace(/( \|)+$/, '');
    this.lines.push({ text, prefix: this.prefix, node: this.start.node, clip: this.start.clip });
    this.text = this.prefix = '';
    this.start = null;
  }

  readChildren(element, scope, visible) {
    const slotted = element.localName === 'slot' ? element.assignedNodes() : null;
    const read = (node) => {
      if (node.nodeType === Node.ELEMENT_NODE) this.read(node, scope);
      else if (node.nodeType === Node.TEXT_NODE && visible && !scope.muted) this.addText(node.data, node, scope);
    };
    if (slotted?.length) return slotted.forEach(read);
    for (let node = (shadowOf(element) || element).firstChild; node; node = node.nextSibling) read(node);
  }

  // `scope` is what an element inherits: { clip, pointer, inControl, muted, delegated, shut }.
  read(element, scope) {
    const tag = element.localName;
    if (UNREAD_TAGS.has(tag)) return tag === 'br' ? this.endLine() : undefined;
    const style = getComputedStyle(element);
    const display = style.display;
    if (display === 'none' || element === banner) return;
    if (tag === 'title') return scope.inControl && this.addText(` ${element.textContent} `, element, scope);
    const visible = style.visibility === 'visible';
    const inline = display.startsWith('inline') || display === 'contents' || display.startsWith('ruby');
    const cell = display === 'table-cell';
    const root = tag === 'body' || tag === 'html';

    let { clip } = scope;
    let scrolls = false;
    let shut = null;
    if (scope.shut || (!root && display !== 'inline' && display !== 'contents')) {
      const { position, overflow } = style;
      if (position === 'fixed') scope = { ...scope, clip: (clip = viewport()) };
      // Inside a control, such text is its name for screen readers.
      else if (position === 'absolute' && !scope.inControl && isParked(element)) return;
      if (scope.shut || overflow !== 'visible') shut = waysOut(element, style, scope.shut);
      if (shut) return this.readChildren(element, { ...scope, shut }, false);
      if ((scrolls = overflow !== 'visible' && hasMoreToScroll(element, style))) {
        clip = overlap(clip, element.getBoundingClientRect());
      }
    }
    const pointer = style.cursor === 'pointer';
    if (tag === 'iframe' || tag === 'frame') return visible && this.addFrame(element, scope.clip);
    const control = visible && !root ? this.controlOf(element, tag, scope, pointer) : NO_CONTROL;
    const { subject = element, guessed = false, delegated = false } = control;
    const role = control.role ?? (scrolls && visible ? 'scrollable' : root && visible && roleOf(element));
    const line = role && this.addControl(subject, element, role, scope.clip, scrolls);
    const muted = line ? subject !== element : scope.muted || (tag === 'label' && namesItsField(element));
    if (!line && !inline && !cell) this.endLine();
    else if (display !== 'inline' && this.start) this.text += ' ';

    const first = this.lines.length;
    if (tag.length === 2 && tag[0] === 'h' && tag[1] <= '6') this.prefix = `${'#'.repeat(Number(tag[1]))} `;
    const naming = line || scope.inControl;
    if (visible && !muted && (tag === 'img' || tag === 'svg')) {
      const alt = element.getAttribute('alt') || element.getAttribute('aria-label');
      if (alt) this.addText(naming ? ` ${alt} ` : ` (image: ${alt}) `, element, scope);
    }
    const inControl = scope.inControl || (!!line && !guessed && !/^(scrollable|listbox|treeitem|combobox)$/.test(role));
    const same = !scope.shut && clip === scope.clip && pointer === scope.pointer && inControl === scope.inControl
      && muted === scope.muted && delegated === scope.delegated;
    const inner = same ? scope : { clip, pointer, inControl, muted, delegated };
    if (tag === 'details' && !element.open) {
      const summary = element.querySelector(':scope > summary');
      if (summary) this.read(summary, inner);
    } else if (!OPAQUE_TAGS.has(tag) && (inline || style.contentVisibility !== 'hidden')) {
      this.readChildren(element, inner, visible);
    }

    if (line) this.finishControl(line, first, guessed);
    else if (cell && this.start) this.text += ' | ';
    else if (!inline) this.endLine();
    if (!inline && !this.start && tag[0] === 'h') this.prefix = '';
  }

  // What an element is a control for: { role, subject, guessed, delegated }, each of them optional.
  controlOf(element, tag, scope, pointer) {
    if (tag === 'label' && element.control) {
      const field = stoodInFor(element);
      return field && !this.listed.has(field) ? { role: roleOf(field), subject: field } : NO_CONTROL;
    }
    const stated = roleOf(element, tag);
    if (stated) {
      const replaced = isField(element) && [...(element.labels ?? [])].some((l) => isShown(l) && stoodInFor(l));
      return replaced ? NO_CONTROL : { role: stated };
    }
    const role = !scope.inControl && guessedRole(element, (pointer && !scope.pointer) || scope.delegated);
    if (!role) return NO_CONTROL;
    const mayDelegate = role === 'clickable' && (LIST_TAGS.has(tag) || !(pointer || scope.delegated));
    if (mayDelegate && delegatesToChildren(element, element.getBoundingClientRect())) return { delegated: true };
    return { role, guessed: true };
  }

  addFrame(element, clip) {
    const box = element.getBoundingClientRect();
    if (box.width < 4 || box.height < 4 || box.right + scrollX <= 0) return;
    this.endLine();
    this.lines.push({ element, surface: element, role: 'frame', box, clip });
  }

  addControl(element, surface, role, clip, scrolls) {
    const box = surface.getBoundingClientRect();
    const flat = box.width < 1 || box.height < 1;
    if (flat && !surface.firstElementChild && !shadowOf(surface)) return null;
    this.endLine();
    const line = { element, surface, role, box, clip, scrolls, content: '', whole: false };
    this.lines.push(line);
    this.listed.add(element);
    return line;
  }

  // The lines from `first` on are inside the control. If they are only text, they are its name.
  finishControl(line, first, guessed) {
    this.endLine();
    if (line.role === 'scrollable' || line.surface !== line.element) return;
    const inside = this.lines.slice(first);
    const content = inside.map((part) => part.text).filter(Boolean).join(' ');
    const nests = inside.some((part) => part.element);
    const editor = line.element.isContentEditable;
    if (!nests && (content.length <= NAME_CHARS || editor) && !line.scrolls) {
      this.lines.length = first;
      line.content = content;
      line.whole = !editor && !isField(line.element) && line.role !== 'combobox';
    } else if (guessed && !line.scrolls && (!content || isPageSized(line.box) || line.role === 'hoverable')) {
      this.lines.splice(first - 1, 1);
    } else if (line.role !== 'listbox') {
      line.content = shorten(inside.find((part) => part.text)?.text ?? '', 60);
    }
  }
}
