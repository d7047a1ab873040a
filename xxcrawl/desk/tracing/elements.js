// What a visitor sees on a page: its cards and its controls. Each function describes elements and remembers them,
// so that Python can choose one by its number.
(() => {
  const seen = [];
  let shownCards = new Set(); // of the likeliest group
  const box = (element) => element.getBoundingClientRect();
  const area = (element) => box(element).width * box(element).height;
  const parent = (element) => element.parentElement || element.getRootNode().host || null;
  const around = (element) => (element ? [element, ...around(parent(element))] : []);
  const classes = (element) => element.getAttribute("class") || "";
  const isShown = (element) => area(element) > 0 && element.checkVisibility({ visibilityProperty: true });
  const text = (element) => (element.innerText || element.value || "").toString().trim();
  const everything = (root = document) =>
    [...root.querySelectorAll("*")].flatMap((one) => (one.shadowRoot ? [one, ...everything(one.shadowRoot)] : [one]));

  // Frameworks attach their handlers where no attribute shows them.
  const listening = { click: new WeakSet(), dblclick: new WeakSet() };
  const listen = EventTarget.prototype.addEventListener;
  EventTarget.prototype.addEventListener = function (type, ...rest) {
    if (this instanceof Element && Object.hasOwn(listening, type)) listening[type].add(this);
    return listen.call(this, type, ...rest);
  };

  const CONTROL = "a[href], button, [role=button], [role=link], [onclick], input[type=button], input[type=submit]";
  const hasPointer = (element) => !!element && getComputedStyle(element).cursor === "pointer";
  const takesClicks = (element) =>
    element.matches(CONTROL) ||
    !!element.onclick ||
    (listening.click.has(element) && area(element) < 200000) ||
    (hasPointer(element) && !hasPointer(parent(element)));
  // One handler may serve a whole row of page numbers.
  const isPageNumber = (element) =>
    /^\d{1,4}$/.test(element.textContent.trim()) &&
    element.parentElement?.children.length > 1 &&
    [...element.parentElement.children].filter((one) => /^\d{1,4}$/.test(one.textContent.trim())).length > 1 &&
    !element.querySelector(CONTROL);
  const isControl = (element) => takesClicks(element) || (element.children.length < 2 && isPageNumber(element));
  const isPicture = (element) =>
    box(element).width >= 48 &&
    box(element).height >= 27 &&
    (element.matches("img, video, canvas") || getComputedStyle(element).backgroundImage.includes("url("));
  const hasOwnText = (element) => [...element.childNodes].some((node) => node.nodeType === 3 && node.data.trim());
  const column = (element) => (isPicture(element) ? "" : element.closest("td")?.cellIndex);
  const isInnerButton = (element, card) => ![null, card].includes(element.closest("button, [role=button], label"));
  const isAside = (element) => !!element.closest("nav, footer, aside, [role=navigation], body > header");

  const describe = (element, more = {}) => {
    const control = around(element).slice(0, 6).find(isControl) || element;
    const inner = [...control.querySelectorAll("i, svg, use, span, img")].slice(0, 4);
    return {
      number: seen.push(element) - 1,
      text: text(element).slice(0, 2000),
      label: control.getAttribute("aria-label") || control.getAttribute("title") || "",
      names: [control, ...inner].map((one) => `${one.id} ${classes(one)} ${one.getAttribute("rel") || ""}`).join(" "),
      href: typeof control.href === "string" ? control.href : "",
      top: box(element).top + scrollY,
      bottom: box(element).bottom + scrollY,
      is_aside: isAside(element),
      is_in_card: around(element).some((one) => shownCards.has(one)),
      is_button: control.matches("button, input"),
      ...more,
    };
  };

  // Pictures, or else texts, that stand in the same kind of place. A card is the most that is around only one of them.
  const cardGroups = () => {
    const kinds = new Map();
    for (const element of everything().slice(0, 8000)) {
      if (!(hasOwnText(element) || isPicture(element)) || !isShown(element)) continue;
      const path = around(element).map((one, n) => one.tagName + (n < 2 ? classes(one).split(" ")[0] : ""));
      const kind = `${isPicture(element)} ${path.join().replace(/\d+/g, "")} ${column(element)}`;
      kinds.set(kind, [...(kinds.get(kind) || []), element]);
    }
    const groups = [...kinds]
      .filter(([, members]) => members.length > 1)
      .map(([kind, members]) => {
        const holds = new Map();
        for (const one of members.flatMap(around)) holds.set(one, (holds.get(one) || 0) + 1);
        const cards = members.map((member) => around(member).findLast((one) => holds.get(one) === 1) || member);
        const first = members[0];
        const size = cards.slice(0, 30).reduce((sum, card) => sum + Math.min(area(card), 90000) ** 0.5, 0);
        const weight =
          size *
          (isPicture(first) ? 4 * Math.min(area(first) / 10000, 1) + 1 : 1) *
          (around(first).slice(0, 6).some(isControl) ? 2 : 1) *
          (members.some((one) => /\.(mp4|webm|mkv|mov|m4v)$/i.test(text(one))) ? 4 : 1) *
          (text(cards[0]) ? 1 : 0.5) *
          (isAside(first) ? 0.05 : 1);
        return { kind, members, cards, weight };
      })
      .sort((one, other) => other.weight - one.weight);
    shownCards = new Set(groups[0]?.cards);
    return groups;
  };

  window.__xxcrawl = {
    element: (number) => seen[number],

    described: (number) => [describe(seen[number])],

    cardGroups: () =>
      cardGroups()
        .slice(0, 5)
        .map(({ kind, members, cards }) => [
          kind,
          members.slice(0, 500).map((member, n) => {
            const texts = [...cards[n].querySelectorAll("*")].filter((one) => hasOwnText(one) && isShown(one) && !isInnerButton(one, cards[n]));
            const heading = texts.sort((one, other) => text(other).length - text(one).length)[0];
            return describe(member, {
              text: text(cards[n]).slice(0, 2000),
              own_text: text(member).slice(0, 200),
              top: box(cards[n]).top + scrollY,
              bottom: box(cards[n]).bottom + scrollY,
              has_picture: isPicture(member),
              picture: member.getAttribute("src") || "",
              heading: heading && heading !== member ? seen.push(heading) - 1 : -1,
            });
          }),
        ]),

    controls: () =>
      everything()
        .filter((one) => isControl(one) && isShown(one) && !one.matches(":disabled, [aria-disabled=true]"))
        .filter((one) => !one.closest("form:has(input[type=password], input[type=email])"))
        .slice(0, 2000)
        .map((one) => describe(one)),

    // The largest picture, which on a video's page is its poster.
    posters: () =>
      everything()
        .filter((one) => isShown(one) && isPicture(one) && area(one) > 100000 && !one.closest("a[href]"))
        .sort((one, other) => area(other) - area(one))
        .slice(0, 1)
        .map((one) => describe(one)),

    players: () =>
      everything()
        .filter((one) => one.matches("video"))
        .map((video) => {
          video.play().catch(() => {});
          return video.currentSrc || video.src;
        }),

    loops: () =>
      everything()
        .filter((one) => one.matches("video") && one.loop && one.muted && !one.controls)
        .map((video) => video.currentSrc || video.src),

    isPlayer: (number) => !!seen[number]?.controls && !!seen[number].currentSrc,

    endVideos: () => {
      for (const video of everything().filter((one) => one.matches("video"))) video.dispatchEvent(new Event("ended"));
    },

    takesDoubleClick: (number) =>
      !!seen[number]?.isConnected &&
      around(seen[number]).slice(0, 8).some((one) => one.ondblclick || listening.dblclick.has(one)),

    // The text of whatever lies fixed over the middle of the page.
    veil: () => {
      const hit = document.elementFromPoint(innerWidth / 2, innerHeight / 2);
      const veil = around(hit).findLast((one) => getComputedStyle(one).position === "fixed" || one.matches("dialog"));
      return veil ? { text: text(veil).slice(0, 600), asks_password: !!veil.querySelector("[type=password]") } : null;
    },

    // Where a mouse would press it, unless that would press something else.
    aim: (number) => {
      const element = seen[number];
      element.scrollIntoView({ block: "center", behavior: "instant" });
      const { x, y, width, height } = box(element);
      const hit = element.getRootNode().elementFromPoint(x + width / 2, y + height / 2);
      const isNear = !!hit && around(hit).slice(0, 6).some((one) => around(element).slice(0, 3).includes(one));
      return isNear && getComputedStyle(hit).position !== "fixed"
        ? describe(hit, { x: x + width / 2, y: y + height / 2 })
        : null;
    },

    scroll: () => {
      const panes = everything().filter((one) => one.scrollHeight > one.clientHeight + 20 && one.clientHeight > 200);
      for (const pane of panes) pane.scrollTo({ top: pane.scrollHeight, behavior: "instant" });
      scrollTo({ top: document.documentElement.scrollHeight, behavior: "instant" });
    },

    state: () => `${location.href} ${everything().length} ${document.readyState}`,
  };
})();
