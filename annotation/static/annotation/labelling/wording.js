export const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

export function described(answer) {
  if (answer.label) return answer.sarcasm ? `${answer.label}, sarcastic` : answer.label;
  return answer.is_skipped ? "skipped" : "no label";
}
