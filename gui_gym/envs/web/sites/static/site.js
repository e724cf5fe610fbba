// Links and forms swap the page's body instead of loading a document, which keeps the scroll position.

const here = () => location.pathname + location.search;
const markOf = (control) => control.getAttribute('formaction') ?? control.ariaLabel;

const fade = (toast) => toast && setTimeout(() => toast.remove(), 3500);

const complain = (text) => {
  document.querySelector('.toast')?.remove();
  const toast = Object.assign(document.createElement('p'), { className: 'toast error', role: 'alert', textContent: text });
  fade((document.querySelector(':modal') ?? document.body).appendChild(toast));
};

const visit = (address, form) => {
  // An asynchronous reply would race the rest of a double click, and no replay would be exact.
  const request = new XMLHttpRequest();
  request.open(form ? 'POST' : 'GET', address, false);
  request.send(form);
  if (request.status === 422) return complain(request.responseText);
  const arrived = request.getResponseHeader('Content-Location') ?? address;
  const scrolled = form && arrived === here() ? document.querySelector('main').scrollTop : 0;
  const focused = markOf(document.activeElement);
  if (arrived !== here()) history.pushState(null, '', arrived);
  const page = new DOMParser().parseFromString(request.responseText, 'text/html');
  document.title = page.title;
  document.body.replaceWith(page.body);
  const main = document.querySelector('main');
  if (scrolled) main.scrollTop = scrolled;
  const twin = focused && [...main.querySelectorAll('select, button')].find((control) => markOf(control) === focused);
  (twin || main).focus({ preventScroll: true });
  fade(document.querySelector('.toast'));
};

addEventListener('click', (event) => {
  const { target } = event;
  const link = target.closest('a');
  const opener = target.closest('[data-opens]');
  if (link?.origin === location.origin && !(event.ctrlKey || event.shiftKey || event.metaKey)) {
    event.preventDefault();
    visit(link.pathname + link.search);
  } else if (opener) {
    const dialog = document.getElementById(opener.dataset.opens);
    dialog.showModal();
    dialog.querySelector('[data-field]')?.focus();
  } else if (target.closest('[data-closes]') || target.matches('dialog')) {
    target.closest('dialog').close();
  }
});

addEventListener('change', ({ target }) => {
  if (target.matches('[data-submits]')) target.form.requestSubmit();
  if (target.name === 'colour') document.querySelector('main .art').classList = `art ${target.value.toLowerCase()}`;
  if (target.matches('[data-all]')) {
    for (const box of target.form.querySelectorAll('[name=keys]')) box.checked = target.checked;
  }
});

// Enter on a checkbox would press the form's first button, which is some row's star or a bulk action.
addEventListener('keydown', (event) => {
  if (event.key === 'Enter' && event.target.type === 'checkbox') event.preventDefault();
});

addEventListener('submit', (event) => {
  event.preventDefault();
  const { target: form, submitter } = event;
  const path = submitter?.getAttribute('formaction') ?? form.getAttribute('action') ?? location.pathname;
  const fields = new URLSearchParams([...new FormData(form, submitter)].filter(([, value]) => value));
  if (form.method === 'get') return visit(fields.size ? `${path}?${fields}` : path);
  fields.set('here', here());
  visit(path, fields);
});

addEventListener('popstate', () => visit(here()));
