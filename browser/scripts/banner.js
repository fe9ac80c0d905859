// A note to the person at the browser, with a button that hands control back.

let banner = null;
let handedBack = false;

api.removeBanner = () => {
  banner?.remove();
  banner = null;
  handedBack = false;
};

// Shows the note if it is not there. Gives whether its button has been pressed.
api.showBanner = (message) => {
  if (banner?.isConnected || !document.documentElement) return handedBack;
  banner = document.createElement('div');
  banner.popover = 'manual';
  banner.style.cssText = `all: initial; position: fixed; inset: auto 16px 16px auto; max-width: 360px;
    display: flex; align-items: center; padding: 12px 16px; border-radius: 8px; background: #1f2937; color: #fff; z-index: 2147483647;
    font: 14px/1.4 system-ui, sans-serif; box-shadow: 0 4px 16px #0006`;
  const button = document.createElement('button');
  button.textContent = 'Done';
  button.style.cssText = 'margin-left: 12px; padding: 4px 14px; font: inherit; cursor: pointer';
  button.addEventListener('click', (event) => (handedBack ||= event.isTrusted));
  banner.attachShadow({ mode: 'closed' }).append(message, button);
  document.documentElement.append(banner);
  banner.showPopover();
  return false;
};
