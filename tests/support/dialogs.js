import { expect } from "vitest";

/**
 * A user who takes each answer from the front of `answers`, which a test may add to as it goes.
 * A pattern chooses the option that it matches, a function gets the question, and `undefined`
 * dismisses. `questions` has what was asked. One that finds no answer left fails the test.
 */
export function scriptedDialogs(answers, notify) {
  const questions = [];

  async function ask(question) {
    questions.push(question);
    // A soft failure, as an extension that asks would catch an error.
    expect.soft(answers, `the answers left for "${question.title}"`).not.toEqual([]);

    const answer = answers.shift();
    if (typeof answer === "function") return answer(question);
    if (!(answer instanceof RegExp)) return answer;

    expect.soft(question.options).toContainEqual(expect.stringMatching(answer));
    return question.options.find((option) => answer.test(option));
  }

  const dialogs = {
    select: (title, options, more) => ask({ method: "select", title, options, ...more }),
    confirm: (title, message, more) => ask({ method: "confirm", title, message, ...more }),
    input: (title, placeholder, more) => ask({ method: "input", title, placeholder, ...more }),
    editor: (title, prefill, more) => ask({ method: "editor", title, prefill, ...more }),
    notify,
    setStatus() {},
    setWidget() {},
    setTitle() {},
    setEditorText() {},
  };
  return { dialogs, questions };
}
