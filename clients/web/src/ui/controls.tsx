import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { size } from "./format.js";

interface FileProps {
  label: string;
  hint: string;
  file?: File;
  large?: boolean;
  onFile: (file?: File) => void;
}

/** A place to drop a file, which is also a button to choose one. */
export function FilePicker({ label, hint, file, large, onFile }: FileProps) {
  const [over, setOver] = useState(false);
  const drag = (isOver: boolean) => (event: DragEvent) => {
    event.preventDefault();
    setOver(isOver);
    if (event.type === "drop" && event.dataTransfer?.files.length) onFile(event.dataTransfer.files[0]);
  };
  function choose({ currentTarget: input }: { currentTarget: HTMLInputElement }) {
    if (input.files?.length) onFile(input.files[0]);
    input.value = ""; // so that a file can be chosen again once it is mended
  }
  return (
    <div
      class={`drop ${large ? "large" : ""} ${over ? "over" : ""} ${file ? "filled" : ""}`}
      onDragOver={drag(true)}
      onDragLeave={drag(false)}
      onDrop={drag(false)}
    >
      <label>
        <input class="unseen" type="file" onChange={choose} />
        <strong>{label}</strong>
        {file ? (
          <span>
            <bdi>{file.name}</bdi> · {size(file.size)}
          </span>
        ) : (
          <span class="quiet">{hint}</span>
        )}
      </label>
      {file && (
        <button type="button" class="link" aria-label={`Remove ${file.name}`} onClick={() => onFile()}>
          Remove
        </button>
      )}
    </div>
  );
}

interface FieldProps {
  label: string;
  value: string;
  hint?: string;
  onValue: (value: string) => void;
}

export function Field({ label, value, hint, placeholder, onValue }: FieldProps & { placeholder?: string }) {
  // What is typed outlives a redraw, and takes effect when the field is left.
  const [draft, setDraft] = useState<string>();
  function commit() {
    if (draft !== undefined) onValue(draft.trim());
    setDraft(undefined);
  }
  return (
    <label class="field">
      {label}
      <input
        value={draft ?? value}
        placeholder={placeholder}
        spellcheck={false}
        onInput={(e) => setDraft(e.currentTarget.value)}
        onBlur={commit}
        onKeyDown={(e) => e.key === "Enter" && commit()}
      />
      {hint && <small>{hint}</small>}
    </label>
  );
}

/** A list of values, each alone or with its wording. */
export function Choice({ label, value, hint, choices, onValue }: FieldProps & { choices: (string | [string, string])[] }) {
  return (
    <label class="field">
      {label}
      <select value={value} onChange={(event) => onValue(event.currentTarget.value)}>
        {choices.map((choice) =>
          typeof choice === "string" ? <option value={choice}>{choice}</option> : <option value={choice[0]}>{choice[1]}</option>,
        )}
      </select>
      {hint && <small>{hint}</small>}
    </label>
  );
}

/** Tabs whose panels are made when they are first shown, and then kept. */
export function Tabs({ panels }: { panels: Record<string, ComponentChildren> }) {
  const names = Object.keys(panels).filter((name) => panels[name]);
  const [shown, setShown] = useState([names[0]]);
  const show = (name: string) => setShown([name, ...shown.filter((other) => other !== name)]);
  function move(event: KeyboardEvent) {
    const at = names.indexOf(shown[0]);
    const to = { ArrowRight: at + 1, ArrowLeft: at + names.length - 1, Home: 0, End: names.length - 1 }[event.key];
    if (to === undefined) return;
    event.preventDefault();
    show(names[to % names.length]);
    ((event.currentTarget as HTMLElement).children[to % names.length] as HTMLElement).focus();
  }
  return (
    <>
      <div role="tablist" onKeyDown={move}>
        {names.map((name) => (
          <button role="tab" aria-selected={name === shown[0]} tabIndex={name === shown[0] ? 0 : -1} onClick={() => show(name)}>
            {name}
          </button>
        ))}
      </div>
      {names
        .filter((name) => shown.includes(name))
        .map((name) => (
          <div key={name} role="tabpanel" aria-label={name} hidden={name !== shown[0]}>
            {panels[name]}
          </div>
        ))}
    </>
  );
}

export function Figures({ figures }: { figures: [label: string, value: string, note?: string][] }) {
  return (
    <dl class="figures">
      {figures.map(([label, value, note]) => (
        <div>
          <dt>{label}</dt>
          <dd>
            {value} {note && <small>{note}</small>}
          </dd>
        </div>
      ))}
    </dl>
  );
}

export function save(content: Blob, name: string) {
  const link = Object.assign(document.createElement("a"), { href: URL.createObjectURL(content), download: name });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}
