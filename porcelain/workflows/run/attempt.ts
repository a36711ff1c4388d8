import { adviceFor } from "../../../plumbing/checks/advice.ts";
import { commandOf } from "../../../plumbing/checks/check.ts";
import { judge } from "../../../plumbing/checks/result.ts";
import { runChecks } from "../../../plumbing/checks/run-checks.ts";
import { isCommand, scopeOf } from "../../../plumbing/contract/contract-rules.ts";
import type { Argv, ScriptedAgent } from "../../../plumbing/contract/contract-schema.ts";
import { runAgent, type Tool, type ToolResult } from "../../../plumbing/model/agent-loop.ts";
import { scriptedModel, STEP_TOOL } from "../../../plumbing/model/scripted-model.ts";
import type { Executor } from "../../../plumbing/sandbox/executor.ts";
import type { TreeId } from "../../../plumbing/store/id.ts";
import { outputOf, pinRemarks, reportOf } from "../../view/check-report.ts";
import { lines, oneLine } from "../../view/prose.ts";
import type { Generation } from "./generation.ts";
import { excessIn, violationIn } from "./scope.ts";
import type { Attempt, Task } from "./work.ts";

const COMMAND_SHOWN = 200;

export interface Failure {
  readonly reason: string;
  readonly output: string;
}

/** One attempt at one task: the tree as its commands change it, and the first thing that went wrong. */
export class Workbench {
  readonly withheld: string[] = [];
  failure?: Failure;
  readonly #execute: Executor;
  readonly #input: TreeId;

  constructor(private readonly generation: Generation, private readonly task: Task, public tree: TreeId) {
    this.#execute = generation.executorFor(task.id, generation.setup.workDeadline);
    this.#input = tree;
  }

  async perform(attempt: Attempt): Promise<void> {
    await (isCommand(attempt) ? this.#run(attempt) : this.#converse(attempt));
    const excess = !this.failure &&
      excessIn(this.generation.store, this.#input, this.tree, this.generation.contract.budget);
    if (excess) this.failure = { reason: `It ${excess}.`, output: "" };
    if (!this.failure && this.task.checks.length > 0) await this.#check();
  }

  async #run(argv: Argv): Promise<void> {
    const { store, setup, contract, environment } = this.generation;
    const writable = this.task.writablePaths.map(scopeOf);
    const receipt = await this.#execute({ tree: this.tree, argv, writable });
    const result = judge({ argv }, receipt, contract.budget.workMs);
    const problem = result.failure ?? await violationIn(store, setup.base, writable, receipt.dropped!);
    if (problem) {
      const output = result.failure ? lines(outputOf(result), adviceFor(receipt, environment)) : "";
      this.failure ??= { reason: `${oneLine(commandOf({ argv }), COMMAND_SHOWN)} ${problem}.`, output };
      return;
    }
    this.tree = receipt.outputTree!;
    this.withheld.push(...receipt.dropped!.filter(({ reason }) => reason === "secret").map(({ path }) => path));
  }

  /** What the agent says at the end is not looked at: a failed step stays failed, and a skipped one is a failure. */
  async #converse({ steps, maxRequests }: ScriptedAgent): Promise<void> {
    const { generation, task: { id } } = this;
    let done = 0;
    const runStep = async (input: unknown): Promise<ToolResult> => {
      const isNext = (input as { step?: unknown } | null)?.step === done && done < steps.length && !this.failure;
      if (!isNext) return { isError: true, text: "Only the next approved step can be run." };
      await this.#run(steps[done++]);
      return {
        isError: this.failure !== undefined,
        text: this.failure ? lines(this.failure.reason, this.failure.output) : "Done.",
      };
    };
    const tool: Tool = {
      name: STEP_TOOL,
      description: `Runs approved step {step}, from 0 to ${steps.length - 1}, in order.`,
      call: runStep,
    };

    const { ended } = await runAgent({
      goal: generation.contract.goal,
      model: scriptedModel(steps.length),
      tools: [tool],
      signal: generation.signal,
      spendRequest() {
        if (generation.look(({ progress }) => progress.modelRequests) >= maxRequests) return false;
        generation.record({ type: "model.requested", data: { id } });
        return true;
      },
      onReply: (reply) => generation.record({ type: "model.replied", data: { id, reply } }),
    });
    if (ended === "out-of-requests") {
      this.failure ??= { reason: `The agent used all ${maxRequests} of its model requests.`, output: "" };
    }
    if (done < steps.length) {
      this.failure ??= { reason: `The agent stopped after ${done} of ${steps.length} steps.`, output: "" };
    }
  }

  async #check(): Promise<void> {
    const { store, environment, pins, contract } = this.generation;
    const request = {
      tree: this.tree,
      checks: this.task.checks,
      pins,
      executor: this.#execute,
      timeoutMs: contract.budget.workMs,
    };
    const report = reportOf(await runChecks(store, environment, request));
    const failed = report.checks.find(({ passed }) => !passed);
    if (!failed) return;
    this.failure = {
      reason: `Its check ${oneLine(failed.check, COMMAND_SHOWN)} ${failed.failure}.`,
      output: lines(failed.output, pinRemarks(report), report.advice),
    };
  }
}
