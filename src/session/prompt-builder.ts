import { undeclaredNames } from "./loadout.ts";
import type { SessionResources } from "./resources.ts";
import { renderSystemPrompt, type SystemPromptOptions } from "./system-prompt.ts";
import type { Toolbox } from "./toolbox.ts";

/** Builds the system prompt from the resources and the tools. */
export class PromptBuilder {
  private draft: SystemPromptOptions | undefined;

  constructor(
    private readonly cwd: string,
    private readonly resources: SessionResources,
    private readonly toolbox: Toolbox,
  ) {}

  /** What extensions made of the prompt for the present run. */
  get runDraft(): SystemPromptOptions | undefined {
    return this.draft;
  }

  /** Returns inputs that a run's extensions may change in place. They count until `endRun`. */
  draftForRun(): SystemPromptOptions {
    this.draft = this.options();
    return this.draft;
  }

  endRun(): void {
    this.draft = undefined;
  }

  render(): string {
    return renderSystemPrompt(this.options());
  }

  /** The present run's inputs, or else fresh ones. The tools are always those of this moment. */
  options(): SystemPromptOptions {
    const snippets = new Map<string, string>();
    const guidelines = new Map<string, string[]>();
    for (const { definition } of this.toolbox.all()) {
      const { name, promptSnippet, promptGuidelines = [] } = definition;
      if (promptSnippet) snippets.set(name, promptSnippet);
      guidelines.set(name, [...promptGuidelines]);
    }

    return {
      ...(this.draft ?? this.fromResources()),
      selectedTools: this.toolbox.activeNames(),
      hiddenTools: undeclaredNames(this.toolbox),
      toolSnippets: { ...Object.fromEntries(snippets), ...this.draft?.toolSnippets },
      toolGuidelines: { ...Object.fromEntries(guidelines), ...this.draft?.toolGuidelines },
    };
  }

  private fromResources() {
    const { resources, cwd } = this;
    return {
      customPrompt: resources.getSystemPrompt(),
      appendSystemPrompt: resources.getAppendSystemPrompt().join("\n\n"),
      contextFiles: [...resources.getAgentsFiles().agentsFiles],
      skills: [...resources.getSkills().skills],
      promptGuidelines: [],
      sections: {},
      cwd,
    };
  }
}
