import type { VNode } from "preact";
import { quotePath } from "../../../../plumbing/base/text.ts";
import type { Diff, FileDiff } from "../../../view/file-diffs.ts";
import { useWords } from "./words-context.ts";

function DiffLine({ line }: { line: string }): VNode {
  if (line.startsWith("+")) return <ins>{line}</ins>;
  if (line.startsWith("-")) return <del>{line}</del>;
  return <span class={line.startsWith(" ") ? undefined : "quiet"}>{line}</span>;
}

export function DiffLines({ lines, omittedLines }: Pick<FileDiff, "lines" | "omittedLines">): VNode {
  const words = useWords();
  return (
    <>
      {lines.length > 0 && <pre>{lines.map((line, index) => <DiffLine key={index} line={line} />)}</pre>}
      {omittedLines > 0 && <p class="omitted">{words.omittedLines(omittedLines)}</p>}
    </>
  );
}

function FileChange({ file }: { file: FileDiff }): VNode {
  const words = useWords();
  const counts = file.added + file.removed > 0 ? ` · +${file.added} −${file.removed}` : "";
  return (
    <div class="fact diff">
      <p class="diff-name">
        <code>{quotePath(file.path)}</code> <span class="quiet">{words.changes[file.change] + counts}</span>
      </p>
      {file.content !== "text" && <p class="quiet">{words.contents[file.content]}</p>}
      <DiffLines lines={file.lines} omittedLines={file.omittedLines} />
    </div>
  );
}

export function FileChanges({ diff }: { diff: Diff }): VNode {
  const words = useWords();
  return (
    <div class="stack">
      {diff.files.length === 0 && <p class="quiet">{words.noChanges}</p>}
      {diff.files.map((file) => <FileChange key={file.path} file={file} />)}
      {diff.omittedFiles > 0 && <p class="omitted">{words.omittedFiles(diff.omittedFiles)}</p>}
    </div>
  );
}
