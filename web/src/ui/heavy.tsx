// Components whose libraries are loaded when they are first shown.

import { type ComponentType, lazy, Suspense } from "react";
import { Loading } from "./states";

function whenShown<Props extends object>(load: () => Promise<{ default: ComponentType<Props> }>) {
  const Loaded = lazy(load);
  return (props: Props) => (
    <Suspense fallback={<Loading />}>
      <Loaded {...props} />
    </Suspense>
  );
}

export const Chart = whenShown(() => import("./Chart"));
export const Diagram = whenShown(() => import("./Diagram"));
export const Editor = whenShown(() => import("./Editor"));
