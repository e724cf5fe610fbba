// Keeps episodes apart. All tabs of a browser have one clipboard, so each gets its own here.
// A page that touches storage says so, and the next episode then gets a new context.

const STORES = [
  [window, 'localStorage sessionStorage indexedDB caches cookieStore SharedWorker Worker BroadcastChannel'],
  [Navigator.prototype, 'storage storageBuckets serviceWorker locks'],
];
for (const [owner, names] of STORES) {
  for (const name of names.split(' ')) {
    const original = Object.getOwnPropertyDescriptor(owner, name);
    if (!original) continue;
    const restore = () => Object.defineProperty(owner, name, original);
    Object.defineProperty(owner, name, {
      get() {
        report('stored');
        restore();
        return this[name];
      },
      set(value) {
        restore();
        Reflect.set(this, name, value);
      },
    });
  }
}

const cookie = Object.getOwnPropertyDescriptor(Document.prototype, 'cookie');
Object.defineProperty(Document.prototype, 'cookie', {
  set(value) {
    report('stored');
    cookie.set.call(this, value);
  },
});
if (window === top && (window.name || history.state !== null)) report('stored');

const clipboard = runtimeOf(top)?.clipboard ?? { text: '' };
const copyText = (text) => {
  clipboard.text = text;
  report('clipboard', text);
};

listen('copy cut', (event) => {
  if (!event.isTrusted) return;
  if (focusedElement()?.type !== 'password' && `${getSelection()}`) copyText(`${getSelection()}`);
  event.clipboardData.setData = (type, text) => /^text(\/plain)?$/i.test(type) && copyText(text);
});

listen('paste', (event) => {
  if (!event.isTrusted) return;
  event.preventDefault();
  event.stopImmediatePropagation();
  const clipboardData = new DataTransfer();
  clipboardData.setData('text/plain', clipboard.text);
  const own = new ClipboardEvent('paste', { clipboardData, bubbles: true, cancelable: true, composed: true });
  if (event.composedPath()[0].dispatchEvent(own) && clipboard.text) {
    document.execCommand('insertText', false, clipboard.text);
  }
});

if (window.Clipboard) {
  Clipboard.prototype.writeText = async (text) => copyText(`${text}`);
  Clipboard.prototype.readText = async () => clipboard.text;
}
