// Downloads and uploads.

// The browser says that a download has begun only some time after the click.
window.navigation?.addEventListener('navigate', (event) => event.downloadRequest !== null && report('download'));

// Without these, which would show the machine's own files, pages fall back on fields and links.
for (const name of ['showOpenFilePicker', 'showSaveFilePicker', 'showDirectoryPicker']) delete window[name];

const chooseFiles = (field, chosen) => {
  if (!chosen.length) return void field.dispatchEvent(new Event('cancel', { bubbles: true }));
  const transfer = new DataTransfer();
  for (const [name, type, base64] of chosen) {
    const binary = atob(base64);
    const bytes = new Uint8Array(binary.length);
    for (let index = 0; index < bytes.length; index++) bytes[index] = binary.charCodeAt(index);
    transfer.items.add(new File([bytes], name, { type, lastModified: currentDate() }));
  }
  field.files = transfer.files;
  field.dispatchEvent(new Event('input', { bubbles: true, composed: true }));
  field.dispatchEvent(new Event('change', { bubbles: true }));
};
