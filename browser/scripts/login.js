// What a page keeps of a login, and what it shows of one.

const LOGIN_WORDS = /^\W*(log ?in|log on|sign[ -]?in|anmelden|se connecter|connexion|iniciar sesión|entrar|accedi)\b(?! (history|settings|activity))|^(войти|(立即|请|马上)?(登录|登陆|登入)(?!记录|设置)|ログイン|로그인)/i;
const LOGOUT_WORDS = /^\W*(log ?out|log off|sign[ -]?out|abmelden|(se )?déconne\w+|cerrar sesión|sair|esci)\b|^(выйти|退出(登录)?$|登出|注销$|ログアウト|로그아웃)/i;

api.readStorage = () => Object.fromEntries(Object.entries(localStorage));
api.writeStorage = (items) => items.forEach(([key, value]) => localStorage.setItem(key, value));
api.clearSessionStorage = () => sessionStorage.clear();

// Signs of being logged in or out, for sites that plait knows nothing about.
api.loginSigns = () => {
  const shown = (e) => isShown(e) && !isTiny(e.getBoundingClientRect());
  const signs = { password: false, login: false, logout: false, avatar: false };
  for (const element of drawnElements(document)) {
    if (element.localName === 'input' && element.type === 'password') signs.password ||= shown(element);
    if (/avatar/i.test(element.getAttribute('class'))) signs.avatar ||= shown(element);
    if (!roleOf(element) && element.childElementCount) continue;
    const name = nameOf(element, squeeze(element.textContent));
    const isControl = roleOf(element) || listeners.has(element) || getComputedStyle(element).cursor === 'pointer';
    if (name.length > 30 || !isControl) continue;
    if (LOGOUT_WORDS.test(name)) signs.logout = true; // Usually inside a closed menu.
    else if (LOGIN_WORDS.test(name)) signs.login ||= shown(element);
  }
  return signs;
};
