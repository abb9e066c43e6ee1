// Refreshes the status page in place, and marks it as stale when the server stops answering.
'use strict';

const INTERVAL_MS = 10_000;
// The server itself waits eight seconds for a database.
const TIMEOUT_MS = 12_000;

const banner = document.getElementById('stale');
let lastAnswer = Date.now();
let refreshing = false;
let timer = setTimeout(refresh, INTERVAL_MS);

// A browser stops the timers of a hidden tab or a sleeping phone, so what it shows on waking may be hours old.
document.addEventListener('visibilitychange', () => {
  if (!document.hidden) {
    refresh();
  }
});

async function refresh() {
  if (!document.hidden && Date.now() - lastAnswer > INTERVAL_MS + TIMEOUT_MS && !banner.hasChildNodes()) {
    markStale('Asking RecordFerry again.');
  }
  if (refreshing) {
    return;
  }
  refreshing = true;
  clearTimeout(timer);
  try {
    // Not location.href: fetch refuses a URL with a login in it.
    const url = location.origin + location.pathname + location.search;
    const response = await fetch(url, {signal: AbortSignal.timeout(TIMEOUT_MS)});
    const page = new DOMParser().parseFromString(await response.text(), 'text/html');
    if (response.ok && page.getElementById('verdict')) {
      show(page);
    } else {
      markStale(`The server answered with HTTP ${response.status} and no status. Check RecordFerry's log.`);
    }
  } catch {
    markStale('RecordFerry does not answer. Check that its process is up.');
  } finally {
    refreshing = false;
    timer = setTimeout(refresh, INTERVAL_MS);
  }
}

function show(page) {
  keepingPlace(() => {
    update(document.querySelector('main'), page.querySelector('main'));
    document.body.classList.remove('stale');
    banner.replaceChildren();
  });
  document.title = page.title;
  lastAnswer = Date.now();
}

function markStale(reason) {
  const heading = document.createElement('strong');
  heading.textContent = `Stale since ${document.getElementById('updated').textContent}.`;
  const text = ` ${reason} What follows is the last known state.`;
  // Set only when it changes, since a screen reader announces it each time.
  if (banner.textContent !== heading.textContent + text) {
    keepingPlace(() => {
      banner.replaceChildren(heading, text);
      document.body.classList.add('stale');
    });
  }
  document.title = 'Stale - RecordFerry';
}

// Scrolls so that what the reader is looking at stays where it is. A page that is not scrolled stays at its top.
function keepingPlace(change) {
  const top = element => element.getBoundingClientRect().top;
  const inView = [...document.querySelectorAll('main [id]')]
      .filter(element => top(element) < innerHeight && element.getBoundingClientRect().bottom > 0);
  const anchors = [
    ...inView.filter(element => element.contains(document.activeElement)).reverse(),
    ...inView.filter(element => top(element) >= 0),
    ...inView.reverse(),
  ].map(element => ({element, before: top(element)}));
  const scrolled = scrollY > 0;
  change();
  const anchor = anchors.find(({element}) => element.getClientRects().length > 0);
  if (scrolled && anchor) {
    scrollBy(0, top(anchor.element) - anchor.before);
  }
}

// Makes a node equal to its fresh version. Nodes that both have stay in place, and so keep focus and selection.
function update(node, fresh) {
  if (node.isEqualNode(fresh)) {
    return;
  }
  if (node.nodeType === Node.TEXT_NODE) {
    node.data = fresh.data;
    return;
  }
  updateAttributes(node, fresh);
  const current = childrenByKey(node);
  const wanted = childrenByKey(fresh);
  current.forEach((child, key) => wanted.has(key) || child.remove());
  let next = node.firstChild;
  wanted.forEach((freshChild, key) => {
    const child = current.get(key);
    if (!child) {
      node.insertBefore(freshChild, next);
      return;
    }
    update(child, freshChild);
    if (child === next) {
      next = next.nextSibling;
    } else {
      node.insertBefore(child, next);
    }
  });
}

// Whether details are open is the reader's choice.
function updateAttributes(element, fresh) {
  for (const name of new Set([...element.getAttributeNames(), ...fresh.getAttributeNames()])) {
    const value = fresh.getAttribute(name);
    if (name === 'open' || value === element.getAttribute(name)) {
      continue;
    }
    if (value === null) {
      element.removeAttribute(name);
    } else {
      element.setAttribute(name, value);
    }
  }
}

// An element is known by its id, or else as the nth of its tag. Text is known by the element that it follows.
function childrenByKey(parent) {
  const children = new Map();
  const counts = new Map();
  let key = 'start';
  for (const child of parent.childNodes) {
    if (child.nodeType === Node.ELEMENT_NODE) {
      const kind = child.id ? `#${child.id}` : child.nodeName;
      counts.set(kind, (counts.get(kind) ?? 0) + 1);
      key = `${kind} ${counts.get(kind)}`;
    } else {
      key = `after ${key}`;
    }
    children.set(key, child);
  }
  return children;
}
