// The elements that are fixed or absolute. After one scan, only what has changed is looked at again.

const outOfFlow = new Set();
const changedRoots = new Set();
const CHANGES = { subtree: true, childList: true, attributes: true };
let changeWatcher = null;

const noteChanges = (records) => {
  for (const { type, target, addedNodes } of records) {
    for (const node of type === 'attributes' ? [target] : addedNodes) {
      if (node.matches?.('style, link')) changedRoots.add(document);
      else if (node.nodeType === Node.ELEMENT_NODE) changedRoots.add(node);
    }
  }
};

const scanPositions = (root) => {
  if (root.nodeType !== Node.ELEMENT_NODE) changeWatcher.observe(root, CHANGES);
  for (const element of [root, ...root.querySelectorAll('*')]) {
    changedRoots.delete(element);
    if (element.nodeType !== Node.ELEMENT_NODE) continue;
    const { position } = getComputedStyle(element);
    if (position === 'fixed' || position === 'absolute') outOfFlow.add(element);
    else outOfFlow.delete(element);
    if (shadowRootOf(element)) scanPositions(shadowRootOf(element));
  }
};

const outOfFlowElements = () => {
  if (!changeWatcher) {
    changeWatcher = new MutationObserver(noteChanges);
    changedRoots.add(document);
  }
  noteChanges(changeWatcher.takeRecords());
  for (const root of changedRoots) scanPositions(root);
  for (const element of outOfFlow) if (!element.isConnected) outOfFlow.delete(element);
  return outOfFlow;
};
