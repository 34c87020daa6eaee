import { Client, reasonOf } from "@grnforge/client";
import { useEffect, useMemo, useState } from "preact/hooks";
import { JobList } from "./submit/JobList.js";
import { JobPage } from "./submit/JobPage.js";
import { NewJob } from "./submit/NewJob.js";
import { defaultSettings } from "./submit/settings.js";
import { Frame } from "./ui/Frame.js";
import { Loaded, useLoad } from "./ui/load.js";

/** The page that a server offers. */
export function App() {
  const [token, setToken] = useState(sessionStorage.getItem("token") ?? "");
  const [settings, setSettings] = useState(defaultSettings);
  const client = useMemo(() => new Client(location.origin, { token }), [token]);
  const catalog = useLoad((signal) => client.gateway.listMethods({}, { signal }), [client]);
  const route = useRoute();

  function enter(next: string) {
    sessionStorage.setItem("token", next);
    setSettings(defaultSettings);
    setToken(next);
  }
  if (reasonOf(catalog.error) === "UNAUTHENTICATED") {
    return (
      <Frame>
        <SignIn refused={token !== ""} onToken={enter} />
      </Frame>
    );
  }
  const links = (
    <>
      <a href="#" aria-current={!route && "page"}>
        New network
      </a>
      <a href="#jobs" aria-current={route === "jobs" && "page"}>
        Jobs
      </a>
      {token && (
        <button class="link" onClick={() => enter("")}>
          Sign out
        </button>
      )}
    </>
  );
  return (
    <Frame links={links}>
      <Loaded state={catalog} waiting="Connecting…">
        {(methods) => {
          if (route === "jobs") return <JobList client={client} />;
          if (route.startsWith("jobs/")) return <JobPage key={route} client={client} name={route} />;
          return (
            <NewJob client={client} catalog={methods} settings={settings} change={(part) => setSettings((old) => ({ ...old, ...part }))} />
          );
        }}
      </Loaded>
    </Frame>
  );
}

function useRoute(): string {
  const [route, setRoute] = useState(location.hash.slice(1));
  useEffect(() => {
    const follow = () => {
      setRoute(location.hash.slice(1));
      document.querySelector("main")?.focus();
    };
    addEventListener("hashchange", follow);
    return () => removeEventListener("hashchange", follow);
  }, []);
  return route;
}

function SignIn({ refused, onToken }: { refused: boolean; onToken: (token: string) => void }) {
  function submit(event: SubmitEvent) {
    event.preventDefault();
    onToken(String(new FormData(event.target as HTMLFormElement).get("token")).trim());
  }
  return (
    <form class="card narrow" onSubmit={submit}>
      <h1>Sign in</h1>
      <p class="quiet">This server needs a token, which whoever runs it can give you. It is kept until you close this tab.</p>
      <label class="field">
        Token
        <input name="token" type="password" pattern="[ -~]+" required autofocus />
      </label>
      {refused && (
        <p class="problem" role="alert">
          The server does not know this token.
        </p>
      )}
      <button class="primary">Sign in</button>
    </form>
  );
}
