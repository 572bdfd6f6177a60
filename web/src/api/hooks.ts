// Reading and changing from components. What was read is forgotten when the role changes, and read again after a change.

import { keepPreviousData, useInfiniteQuery, useMutation, useQuery, useQueryClient } from "@tanstack/react-query";
import { api } from "./http";
import { json, records, type Statement } from "./sql";

export interface ReadOptions<T> {
  /** Keeps showing the last data while the next loads, as a search should. */
  keep?: boolean;
  /** Reads again every second, for as long as this holds. */
  poll?: (data: T | undefined) => boolean;
}

/** What `read` gives, cached under `key`. With a null key, nothing is read. */
export function useRead<T>(key: unknown[] | null, read: (signal: AbortSignal) => Promise<T>, options?: ReadOptions<T>) {
  return useQuery<T>({
    queryKey: key ?? [],
    queryFn: ({ signal }) => read(signal),
    enabled: key !== null,
    placeholderData: options?.keep ? keepPreviousData : undefined,
    refetchInterval: ({ state }) => !state.error && (options?.poll?.(state.data) ?? false) && 1000,
  });
}

export const useRecords = <T>(statement: Statement | null, options?: ReadOptions<T[]>) =>
  useRead(statement && ["records", statement], (signal) => records<T>(statement as Statement, signal), options);

export const useJson = <T>(statement: Statement | null, options?: ReadOptions<T>) =>
  useRead(statement && ["json", statement], (signal) => json<T>(statement as Statement, signal), options);

export const useApi = <T>(path: string | null, options?: ReadOptions<T>) =>
  useRead(path === null ? null : ["api", path], (signal) => api<T>(path as string, { signal }), options);

/** A long list, read as it is scrolled: give `more` to a Table's `onEnd`. A page shorter than `size` is the last. */
export function usePages<T>(
  key: unknown[],
  size: number,
  read: (after: { last?: T; count: number }, signal: AbortSignal) => Promise<T[]>,
) {
  const query = useInfiniteQuery({
    queryKey: ["pages", ...key],
    queryFn: ({ pageParam, signal }) => read(pageParam, signal),
    initialPageParam: { count: 0 } as { last?: T; count: number },
    getNextPageParam: (page, pages) => (page.length < size ? null : { last: page.at(-1), count: pages.length * size }),
    select: flattened<T>,
    placeholderData: keepPreviousData,
    gcTime: 0, // else coming back would read every page again
  });
  const more = () => void (query.hasNextPage && !query.isFetching && query.fetchNextPage());
  return { data: query.data, error: query.error, refetch: query.refetch, more, hasMore: query.hasNextPage };
}

const flattened = <T>(data: { pages: T[][] }) => data.pages.flat();

/** A change. It is pending until whatever is on the screen has been read again. */
export function useChange<Input = void, Output = unknown>(change: (input: Input) => Promise<Output>) {
  const client = useQueryClient();
  return useMutation({ mutationFn: change, onSettled: () => client.invalidateQueries() });
}
