export const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

// `titles` has the words for each label whose name is a code.
export const speltOut = (label, titles) => (Object.hasOwn(titles, label) ? `${titles[label]} (${label})` : label);

export function described(answer, titles) {
  if (answer.label) return speltOut(answer.label, titles) + (answer.sarcasm ? ", sarcastic" : "");
  return answer.is_skipped ? "skipped" : "no label";
}
