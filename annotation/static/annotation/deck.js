// The annotator's sentences: those answered, the one on show, and enough waiting ones that none is waited for.

const REFILL_BELOW = 30;
const PACES_KEPT = 50;

export class Deck extends EventTarget {
  cards = [];
  index = 0;
  // The server has no more, as of the last time that we asked.
  #isExhausted = false;
  // Everything is saved, and the server has confirmed that nothing is left.
  isDone = false;
  #waiting = new Set();
  #isFetching = false;
  #start = 0;
  #paces = [];

  constructor(start, outbox) {
    super();
    this.api = start.api;
    this.outbox = outbox;
    this.progress = start.progress;
    this.cards = start.history;
    this.#take(start.cards);
    for (const entry of outbox.entries) this.apply(entry.id, entry.body);
    if (!start.startsInHistory) this.advance();
  }

  get current() {
    return this.cards[this.index];
  }

  get frontier() {
    const first = this.cards.findIndex((card) => this.#waiting.has(card.id));
    return first < 0 ? this.cards.length : first;
  }

  get secondsEach() {
    const paces = [...this.#paces].sort((first, second) => first - second);
    return paces.length >= 5 ? paces[paces.length >> 1] : this.progress.seconds_each;
  }

  find(id) {
    return this.cards.find((card) => card.id === id);
  }

  // Take on an answer that was given here, in another tab, or before a reload.
  apply(id, { label, sarcasm, is_skipped, comment, token }) {
    const card = this.find(id);
    if (!card) return;
    this.progress.labelled += Boolean(label) - Boolean(card.label);
    Object.assign(card, { label, sarcasm, is_skipped, comment, token });
    this.isDone = false;
    if (label || is_skipped) this.#waiting.delete(id);
  }

  answer(changes, seconds) {
    const card = this.current;
    if (changes.label && !card.label) this.#paces = [...this.#paces, seconds].slice(-PACES_KEPT);
    const answered = { ...card, ...changes };
    this.apply(card.id, { ...answered, token: this.outbox.add(answered, seconds) });
  }

  advance() {
    this.index = this.frontier;
    this.refill();
  }

  // The page calls this again and again, so a request that fails is simply made later.
  async refill() {
    if (!this.#isExhausted && this.#waiting.size < REFILL_BELOW) {
      await this.#fetch(async () => {
        const { cards } = await this.#get(`queue/?start=${this.#start}`);
        this.#isExhausted = !this.#take(cards);
      });
    }
    if (this.#isExhausted && !this.isDone && !this.#waiting.size && !this.outbox.isBusy) {
      await this.#fetch(() => this.#finish());
    }
  }

  // The lead has changed this annotator's share, so the waiting cards may no longer be theirs.
  // The one on show stays, or a key that is on its way would land on an unread sentence.
  dropWaiting() {
    const { current } = this;
    const kept = this.cards.filter((card) => card === current || !this.#waiting.has(card.id));
    this.#waiting = new Set([...this.#waiting].filter((id) => id === current?.id));
    this.cards = kept;
    this.index = current ? kept.indexOf(current) : kept.length;
    this.#start = 0;
    this.#isExhausted = false;
    this.refill();
  }

  async reviewSkipped() {
    await this.#fetch(async () => {
      const { cards } = await this.#get("queue/?skipped=true&limit=200");
      this.cards = [...this.cards.filter((card) => !cards.some((skipped) => skipped.id === card.id)), ...cards];
      for (const card of cards) this.#waiting.add(card.id);
      this.index = this.frontier;
    });
  }

  // Ask from the start: the lead may have handed over more in the meantime.
  async #finish() {
    const [{ cards }, progress] = await Promise.all([this.#get("queue/"), this.#get("progress/")]);
    this.progress = progress;
    this.#isExhausted = !this.#take(cards);
    this.isDone = this.#isExhausted && !this.outbox.isBusy;
  }

  #take(cards) {
    // A card that was looked at and left without an answer, as after a conflict, waits again.
    const isPassedOver = (card) => !(card.label || card.is_skipped || this.#waiting.has(card.id));
    const fresh = cards.filter(({ id }) => !this.find(id) || isPassedOver(this.find(id)));
    this.cards.push(...fresh.filter(({ id }) => !this.find(id)));
    for (const card of fresh) this.#waiting.add(card.id);
    for (const entry of this.outbox.entries) {
      if (fresh.some((card) => card.id === entry.id)) this.apply(entry.id, entry.body);
    }
    this.#start = cards.at(-1)?.position ?? this.#start;
    return fresh.length;
  }

  async #fetch(action) {
    if (this.#isFetching) return;
    this.#isFetching = true;
    const end = this.current ? null : this.index;
    try {
      await action();
    } catch {
      return; // the page asks again while it has too few
    } finally {
      this.#isFetching = false;
    }
    // Somebody who has gone back in the meantime must stay where they are.
    if (this.index === end) this.advance();
    this.dispatchEvent(new Event("change"));
  }

  async #get(path) {
    const response = await fetch(this.api + path, { cache: "no-store", signal: AbortSignal.timeout(30000) });
    if (!response.ok) throw new Error(response.statusText);
    return response.json();
  }
}
