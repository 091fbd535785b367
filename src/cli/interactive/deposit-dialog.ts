// What `deposit` and `release` say and ask while they run.

import type {
  DepositOptions,
  DepositPlan,
  DepositPreview,
  DepositResult,
  DepositStep,
} from "../../sdk/deposit/types.js";
import { forCommandLine } from "../advice.js";
import { writeJobSummary } from "../ci.js";
import type { Context } from "../context.js";
import { planDetails, stepText, summaryLines } from "../output/plan-text.js";
import { problemJson, problemLine } from "../output/problems.js";
import { recordLines } from "../output/record-text.js";

type Hooks = Required<Pick<DepositOptions, "onPlan" | "onEvent">>;

export class DepositDialog {
  #hasPublished = false;
  #remarks: string[] = [];

  constructor(
    private readonly context: Context,
    private readonly isDryRun = false,
  ) {}

  get hooks(): Hooks {
    return {
      onPlan: (plan) => this.#present(plan),
      onEvent: (event) => {
        if (event.type === "step" && event.step.type === "publish") this.#hasPublished = true;
        this.context.out.note(event.type === "record" ? `Record ${event.id}: ${event.url}` : stepText(event.step));
      },
    };
  }

  /** Prints the result, and says how the deposit has ended. */
  async conclude(result: DepositResult | DepositPreview, ending?: string): Promise<void> {
    const { out, io } = this.context;
    if ("dry_run" in result) {
      const lines = await this.#previewLines(result);
      await writeJobSummary(io.env, [...lines, "", ...this.#remarks]);
      out.result(result, lines);
      return out.note("This was a dry run: nothing was written.");
    }
    out.problems(result.problems ?? []);
    out.note(ending ?? closing(result, this.#hasPublished));
    out.result({ ...result, problems: result.problems?.map(problemJson) }, recordLines(result));
  }

  async #previewLines(preview: DepositPreview): Promise<string[]> {
    const { id, plan, choice } = preview;
    if (plan.length === 0) return [choice.reason, `Record ${id} is up to date.`];
    const steps = plan.map((step, i) => `${i + 1}. ${stepText(step)}`);
    const details = await planDetails(preview, this.context.options.verbose);
    return [choice.reason, id ? `Plan for record ${id}:` : "Plan:", ...steps, ...details];
  }

  async #present(plan: DepositPlan): Promise<void> {
    const { out, options } = this.context;
    const final = plan.steps.find(isFinal);
    const asks = !this.isDryRun && final !== undefined && out.interactive && !options.yes;
    if (asks) {
      const steps = plan.steps.map((step) => `- ${stepText(step)}`);
      const details = await planDetails(plan, options.verbose);
      out.note([...details, "", ...summaryLines(plan.summary), "", ...steps, ""].join("\n"));
    }
    out.problems(plan.warnings);
    for (const note of plan.notes) out.note(forCommandLine(note));
    this.#remarks = [...plan.warnings.map(problemLine), ...plan.notes.map((note) => forCommandLine(note))];
    if (!asks) return;
    // The question comes now, so that nobody has to wait for the upload to answer it.
    await this.context.confirm(
      final.type === "publish"
        ? "Publishing cannot be undone. Go on?"
        : "If the curators accept, that cannot be undone. Go on?",
    );
  }
}

function isFinal({ type }: DepositStep): boolean {
  return type === "publish" || type === "submit" || type === "add-to-community";
}

function closing({ outcome, status }: DepositResult, published: boolean): string {
  const isUnchanged = outcome === "unchanged";
  if (published) return "Published.";
  if (status === "published") {
    return `Already published, and ${isUnchanged ? "nothing differs" : "its metadata and files stay as they are"}.`;
  }
  if (status === "in_review") return "In review. `repo review wait` waits for the decision.";
  const nextFlag = status === "draft" || status === "new_version_draft" ? "--publish" : "--submit";
  return `${isUnchanged ? "Nothing differs. It is still" : "Saved as"} a draft: add ${nextFlag} when it is ready.`;
}
