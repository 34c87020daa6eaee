import type { ComponentChildren } from "preact";

export function Frame({ links, children }: { links?: ComponentChildren; children: ComponentChildren }) {
  return (
    <>
      <header>
        <svg viewBox="0 0 24 24" width="24" height="24" aria-hidden="true">
          <path d="M7 12 19 5M7 12l12 7" stroke="currentColor" stroke-width="1.6" />
          <circle cx="6" cy="12" r="4.5" fill="currentColor" />
          <circle cx="19" cy="5" r="3" class="activates" />
          <circle cx="19" cy="19" r="3" class="represses" />
        </svg>
        <strong>grnforge</strong>
        {links && <nav>{links}</nav>}
      </header>
      <main tabIndex={-1}>{children}</main>
    </>
  );
}
