import { Link } from "wouter";
import { usePages } from "../../api/hooks";
import { api } from "../../api/http";
import { href } from "../../app/url";
import { Button } from "../../ui/controls";
import { dateTime } from "../../ui/format";
import { Loaded } from "../../ui/states";
import { THREADS } from "./turn";

interface Thread {
  thread_id: number;
  thread_name: string;
  updated_on: number;
}

const PAGE = 50;

export const useThreads = () =>
  usePages<Thread>(["threads"], PAGE, ({ last }, signal) =>
    api(href(THREADS, { origin_application: "web", page_size: PAGE, last_thread_id: last?.thread_id }), { signal }),
  );

export function Threads({
  query,
  current,
  onPick,
}: {
  query: ReturnType<typeof useThreads>;
  current: string;
  onPick?: () => void;
}) {
  return (
    <nav className="threads" aria-label="Threads">
      <Loaded query={query} empty={<p className="muted">Your threads will be listed here.</p>}>
        {(threads) =>
          threads.map(({ thread_id: thread, thread_name: name, updated_on: updated }) => (
            <Link
              key={thread}
              href={href("/ask", { thread })}
              aria-current={String(thread) === current ? "page" : undefined}
              onClick={onPick}
            >
              <div className="truncate">{name || "Untitled"}</div>
              <small className="muted">{dateTime(updated)}</small>
            </Link>
          ))
        }
      </Loaded>
      {query.hasMore && (
        <Button kind="quiet" onClick={query.more}>
          Older threads
        </Button>
      )}
    </nav>
  );
}
