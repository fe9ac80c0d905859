// Find a point where real input reaches an element, and make sure that it does.

const SPOTS = [[0.5, 0.5], [0.15, 0.5], [0.85, 0.5], [0.5, 0.15], [0.5, 0.85], [0.05, 0.08], [0.95, 0.92]];
const MOUSE_EVENTS = ['pointermove', 'pointerdown', 'mousedown', 'pointerup', 'mouseup', 'click', 'auxclick', 'dblclick', 'contextmenu'];

// Whether input that lands on `hit` is input to `element`, and not to a control inside it.
function reaches(hit, element, strict) {
  const found = closestDrawn(hit, (node) =>
    node === element || (node.localName === 'label' && node.control === element) || (strict && isOwnControl(node, element)));
  return found === element || found?.control === element;
}

function isOwnControl(node, outer) {
  if (outer.isContentEditable || !node.matches('a[href], button, input, select, textarea, [role=button]')) return false;
  // A wrapper that is nothing but its one control, such as a menu item around a link.
  return squeeze(node.textContent) !== squeeze(outer.textContent);
}

function* boxesOf(element) {
  for (const surface of [element, ...(element.labels ?? [])]) {
    if (!isShown(surface) && getComputedStyle(surface).display !== 'contents') continue;
    const boxes = [...surface.getClientRects()].filter((box) => !isEmpty(box));
    yield* boxes.slice(0, 4);
    // It has no size of its own when all that it holds floats.
    if (!boxes.length) for (const child of drawnChildren(surface)) if (child instanceof Element) yield* boxesOf(child);
  }
}

// { point } where the element can be reached, or else { cover }, which is what was in the way.
function findSpot(element, clip = viewport(), strict = true) {
  let cover = null;
  for (const whole of boxesOf(element)) {
    const box = overlap(whole, clip);
    if (isEmpty(box)) continue;
    for (const [across, down] of SPOTS) {
      const point = [box.left + (box.right - box.left) * across, box.top + (box.bottom - box.top) * down];
      const hit = elementAt(...point);
      if (hit && reaches(hit, element, strict)) return { point };
      cover ??= hit;
    }
  }
  return { cover };
}

function isCovered({ element, clip, box }) {
  const area = overlap(clip, viewport());
  const { cover } = findSpot(element, area, false);
  // An ancestor shows through where the element is clipped, which scrolling may mend.
  if (!cover || holds(cover, element)) return false;
  // So may it free what has slid under a bar at the edge of the screen.
  const bar = closestDrawn(cover, (node) => /fixed|sticky/.test(getComputedStyle(node).position));
  const page = document.scrollingElement;
  if (!bar || !page || bar.getBoundingClientRect().height > innerHeight / 3) return true;
  if (closestDrawn(element, (node) => getComputedStyle(node).position === 'fixed')) return true;
  const room = box.top < innerHeight / 2 ? page.scrollTop : page.scrollHeight - innerHeight - page.scrollTop;
  return room < bar.getBoundingClientRect().height;
}

async function isMoving(element) {
  const animated = document.getAnimations().some((a) => a.playState === 'running' && holds(a.effect?.target, element));
  if (!animated) return false;
  const place = () => {
    const box = element.getBoundingClientRect();
    return [box.left + box.width / 2, box.top + box.height / 2];
  };
  const before = place();
  await nextFrame();
  await nextFrame();
  return place().some((value, axis) => Math.abs(value - before[axis]) > 1);
}

async function readySpot(element, forInput, mayScroll = true) {
  const name = mention(element);
  if (forInput && isDisabled(element)) throw notYet(`${name} is disabled.`);
  if (boxesOf(element).next().done) throw notYet(`${name} is not visible.`);
  if (await isMoving(element)) throw notYet(`${name} keeps moving.`);
  let found = findSpot(element, viewport(), forInput);
  for (const block of mayScroll ? ['center', 'end', 'start'] : []) {
    if (found.point) break;
    const surface = [element, ...(element.labels ?? [])].find((s) => isShown(s) && !isTiny(s.getBoundingClientRect()));
    (surface ?? element).scrollIntoView({ block, inline: 'center', behavior: 'instant' });
    found = findSpot(element, viewport(), forInput);
  }
  if (found.point) return found.point;
  if (!found.cover) throw notYet(`${name} is outside the screen, and scrolling does not bring it in.`);
  if (holds(found.cover, element)) throw notYet(`${name} is covered, clipped, or ignores the mouse.`);
  throw notYet(`${name} is covered by ${mention(found.cover)}.`);
}

// The page can change between aiming and pressing. The watch stops a press that would miss.
let watch = null;

function watchMouse(event) {
  if (!watch || !event.isTrusted) return;
  const lands = (strict) => reaches(elementAt(event.clientX, event.clientY), watch.element, strict);
  if (event.type === 'pointermove') watch.hovered = lands(false);
  else if (watch.pressing && !(watch.landed ??= lands(true))) {
    event.preventDefault();
    event.stopImmediatePropagation();
  }
}

api.aim = async (key, pressing, mayScroll) => {
  const point = await readySpot(recall(key), pressing, mayScroll);
  const element = recall(key);
  if (pressing) noteAction(element);
  // Each time, since document.open() removes every listener.
  for (const type of MOUSE_EVENTS) addEventListener(type, watchMouse, true);
  watch = { element, pressing, hovered: false, landed: null };
  return { point, name: mention(element), toggle: isToggle(element) };
};

api.hovered = () => !!watch?.hovered;

api.landed = () => {
  const landed = watch?.landed ?? null;
  watch = null;
  return landed === null ? 'unseen' : landed ? 'landed' : 'stopped';
};

api.nameAt = (x, y) => {
  const hit = x < innerWidth && y < innerHeight && elementAt(x, y);
  if (!hit) throw refuse(`The point is outside the screen, which is ${innerWidth} by ${innerHeight}.`);
  return mention(closestDrawn(hit, (node) => roleOf(node)) ?? hit);
};

// Where a frame element draws its document, and at what scale.
function contentBox(frame) {
  const box = frame.getBoundingClientRect();
  const style = getComputedStyle(frame);
  const scale = frame.offsetWidth ? box.width / frame.offsetWidth : 1;
  const left = box.left + (frame.clientLeft + parseFloat(style.paddingLeft)) * scale;
  const top = box.top + (frame.clientTop + parseFloat(style.paddingTop)) * scale;
  return { left, top, right: left + frame.clientWidth * scale, bottom: top + frame.clientHeight * scale, scale };
}

// A point in a frame's document, as a point in this one.
api.lift = (key, x, y, mayScroll) => {
  const frame = api.element(key);
  if (!frame?.isConnected) throw refuse(`The element's frame is no longer on the page. ${LOOK_AGAIN}`);
  const place = () => {
    const { left, top, scale } = contentBox(frame);
    return [left + x * scale, top + y * scale];
  };
  if (mayScroll && elementAt(...place()) !== frame) {
    frame.scrollIntoView({ block: 'center', inline: 'center', behavior: 'instant' });
    const [left, top] = place();
    if (elementAt(left, top) !== frame) {
      scrollerOf(frame).scrollBy({ left: left - innerWidth / 2, top: top - innerHeight / 2, behavior: 'instant' });
    }
  }
  const hit = elementAt(...place());
  if (hit === frame) return place();
  throw notYet(hit ? `The element's frame is covered by ${mention(hit)}.` : 'The element is outside the screen.');
};
