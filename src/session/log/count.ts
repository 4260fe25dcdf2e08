/**
 * How many messages a person would say that a conversation has, from its roles in order: each
 * prompt, and one answer to it however many steps and tool calls that took.
 */
export function countExchanged(roles: Iterable<string>): number {
  let count = 0;
  let awaitsAnswer = false;

  for (const role of roles) {
    const isAnswer = role === "assistant" && awaitsAnswer;
    if (role !== "user" && !isAnswer) continue;
    count++;
    awaitsAnswer = role === "user";
  }
  return count;
}
