// Answers on their way to the server. Each stays here, and in the browser's storage, until the server has it.

const RETRY_MS = 1500;
const TIMEOUT_MS = 30000;
const ANSWER_FIELDS = ["label", "is_skipped", "comment"];

function newToken() {
  return [...crypto.getRandomValues(new Uint32Array(4))].map((part) => part.toString(16).padStart(8, "0")).join("");
}

// Signing in again changes the token, so it is read anew for each request.
function csrfToken() {
  return document.cookie.match(/(?:^|; )csrftoken=([^;]*)/)?.[1] ?? "";
}

export class Outbox extends EventTarget {
  // Why sending is held up: "offline", "signed-out", "server", or null.
  obstacle = null;
  isStored = true;
  #entries = new Map();
  #isSending = false;

  constructor(prefix, api) {
    super();
    this.prefix = prefix;
    this.api = api;
    // Each answer has a key of its own, so two tabs never overwrite each other's.
    this.#withStorage(() => Object.entries(localStorage).forEach(([key, value]) => this.#adopt(key, value)));
    addEventListener("storage", (event) => this.#adopt(event.key, event.newValue));
    addEventListener("online", () => this.send());
    addEventListener("beforeunload", (event) => this.entries.length && event.preventDefault());
    setInterval(() => this.send(), RETRY_MS);
  }

  get entries() {
    return [...this.#entries.values()].sort((first, second) => first.at - second.at);
  }

  get isBusy() {
    return Boolean(this.#nextToSend());
  }

  // Returns the token that the card's next answer must name as the one it replaces.
  add(card, seconds) {
    const { label, sarcasm, is_skipped, comment } = card;
    const body = { label, sarcasm, is_skipped, comment, seconds, token: newToken(), replaces: card.token };
    const at = Math.max(Date.now(), ...this.entries.map((entry) => entry.at + 1));
    this.#put({ id: card.id, text: card.text, at, body });
    this.send();
    return body.token;
  }

  // Send a refused card's newest answer once more. If there is another answer, the annotator has now seen it.
  insist(refused) {
    const { refusal, ...newest } = this.entries.findLast((entry) => entry.id === refused.id);
    const other = refused.refusal.card;
    newest.body = { ...newest.body, replaces: other?.token ?? refused.body.replaces };
    // A flag that was given without a label adds to the other answer, and takes no label away.
    if (other?.label && !newest.body.label) Object.assign(newest.body, { label: other.label, sarcasm: other.sarcasm, is_skipped: false });
    this.entries.filter((entry) => entry.id === refused.id).forEach((entry) => this.#remove(entry));
    this.#put(newest);
    this.#announce("change");
    this.send();
  }

  discard(cardId) {
    this.entries.filter((entry) => entry.id === cardId).forEach((entry) => this.#remove(entry));
    this.#announce("change");
  }

  async send() {
    if (this.#isSending) return;
    this.#isSending = true;
    try {
      for (let entry; (entry = this.#nextToSend()); ) {
        this.obstacle = await this.#deliver(entry);
        this.#announce("change");
        if (this.obstacle) break;
      }
    } finally {
      this.#isSending = false;
    }
  }

  // In order, but a refused answer holds up only the later ones to the same sentence.
  #nextToSend() {
    const refused = new Set(this.entries.filter((entry) => entry.refusal).map((entry) => entry.id));
    return this.entries.find((entry) => !refused.has(entry.id));
  }

  async #deliver(entry) {
    let response, reply;
    try {
      response = await fetch(`${this.api}answers/${entry.id}/`, {
        method: "PUT",
        headers: { "Content-Type": "application/json", "X-CSRFToken": csrfToken() },
        body: JSON.stringify(entry.body),
        redirect: "error",
        signal: AbortSignal.timeout(TIMEOUT_MS),
      });
      if ([403, 404].includes(response.status)) return "signed-out";
      reply = await response.json();
    } catch {
      return response ? "server" : "offline";
    }
    if ([400, 409].includes(response.status)) {
      const refusal = { reason: reply.detail ?? Object.values(reply).join(" "), card: reply.card };
      this.#put({ ...entry, refusal });
      this.#announce("refused", refusal);
      return null;
    }
    // Only our own reply proves that the answer is saved. A proxy's or a hotel's page does not.
    if (reply.card?.id !== entry.id) return "server";
    this.#remove(entry);
    if (ANSWER_FIELDS.every((field) => reply.card[field] === entry.body[field])) {
      // The server may have had the same answer already, under another token.
      for (const later of this.entries.filter((other) => other.body.replaces === entry.body.token)) {
        later.body.replaces = reply.card.token;
        this.#put(later);
      }
    }
    this.#announce("saved", reply.card);
    return null;
  }

  #adopt(key, value) {
    if (!key?.startsWith(this.prefix)) return;
    if (value === null) {
      this.#entries.delete(key);
    } else {
      this.#entries.set(key, JSON.parse(value));
      this.#announce("adopted", this.#entries.get(key));
    }
    this.#announce("change");
  }

  #put(entry) {
    const key = this.prefix + entry.body.token;
    this.#entries.set(key, entry);
    this.#withStorage(() => localStorage.setItem(key, JSON.stringify(entry)));
  }

  #remove(entry) {
    const key = this.prefix + entry.body.token;
    this.#entries.delete(key);
    this.#withStorage(() => localStorage.removeItem(key));
  }

  // Storage can be full or switched off. Answers are then still sent, but would not survive a reload.
  #withStorage(action) {
    try {
      action();
    } catch {
      this.isStored = false;
    }
  }

  #announce(name, detail) {
    this.dispatchEvent(new CustomEvent(name, { detail }));
  }
}
