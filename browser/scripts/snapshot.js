// The reader's lines as Python gets them. Only those nearest the screen are written out.

const LINE_CHARS = 400;

const gapBetween = (box, area) =>
  Math.max(0, area.top - box.bottom + 1, box.top - area.bottom + 1, area.left - box.right + 1, box.left - area.right + 1);

function* pieces(text) {
  while (text.length > LINE_CHARS) {
    const end = text.lastIndexOf(' ', LINE_CHARS) + 1 || text.indexOf(' ', LINE_CHARS) + 1 || 10 * LINE_CHARS;
    yield text.slice(0, Math.min(end, 10 * LINE_CHARS)).trim();
    text = text.slice(Math.min(end, 10 * LINE_CHARS));
  }
  if (text) yield text;
}

function controlRow(line, screen, modal, texts, withLinks) {
  const { element, distance } = line;
  const shown = distance ? null : overlap(overlap(line.box, line.clip), screen);
  line.disabled = isDisabled(element);
  line.covered = (modal && !holds(modal, element)) || !!element.closest('[inert]')
    || (!!shown && !line.disabled && isCovered(line));
  const key = enrol(element, !!line.whole, line.disabled, texts);
  const frame = line.role === 'frame';
  const text = frame ? describeFrame(line) : describeControl(line, withLinks);
  const place = frame ? contentBox(element) : shown;
  return [text, distance, key, frame, place && [place.left, place.top, place.right, place.bottom]];
}

// Rows of [text, distance], with [key, isFrame, box on the screen] added for a control or frame.
// The distance is 0 on the screen, and otherwise about how many pixels of scrolling away it is.
// Once there are `budget` characters the rest is only counted, and null stands for each run of it.
api.snapshot = (withLinks, budget) => {
  const screen = viewport();
  const reader = new Reader();
  const scope = { clip: screen, pointer: false, inControl: false, muted: false, delegated: false };
  if (document.documentElement) reader.read(document.documentElement, scope);
  reader.endLine();

  const range = document.createRange();
  for (const line of reader.lines) {
    if (line.node?.nodeType === Node.TEXT_NODE) range.selectNodeContents(line.node);
    line.box ??= (line.node.nodeType === Node.TEXT_NODE ? range : line.node).getBoundingClientRect();
    line.distance = Math.round(Math.max(gapBetween(line.box, screen), gapBetween(line.box, line.clip)));
  }

  const texts = new Map();
  const modal = [...document.querySelectorAll('dialog:modal')].at(-1);
  const unread = { lines: 0, controls: 0 };
  let room = budget ?? Infinity;
  for (const line of [...reader.lines].sort((a, b) => a.distance - b.distance)) {
    if (room < 0) {
      unread.lines++;
      unread.controls += line.element ? 1 : 0;
      continue;
    }
    line.rows = line.element ? [controlRow(line, screen, modal, texts, withLinks)]
      : [...pieces(line.prefix + line.text)].map((piece) => [piece, line.distance]);
    // Never more than selector_map.py charges, so that it has all that it could show.
    if (line.role !== 'frame') for (const [text] of line.rows) room -= text.length + (line.element ? 8 : 0);
  }

  const rows = [];
  for (const line of reader.lines) {
    if (line.rows) rows.push(...line.rows);
    else if (rows.at(-1) !== null) rows.push(null);
  }
  return { rows, unread, title: document.title, ...positionOf(mainScroller()) };
};

// The nodes outside of shadow roots and frames.
api.countNodes = () => document.evaluate('count(/*/descendant-or-self::node())', document, null, XPathResult.NUMBER_TYPE).numberValue;
