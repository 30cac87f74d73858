import { QueryClient } from "@tanstack/react-query";

/** Holds the server's answers. Those with a key that begins "data" change when tables do. */
export const cache = new QueryClient({
  defaultOptions: {
    // The server is often on this machine, where being offline does not matter.
    queries: { retry: false, networkMode: "always", refetchOnWindowFocus: false },
    mutations: { networkMode: "always" },
  },
});

export function refreshData(): Promise<void> {
  return cache.invalidateQueries({ queryKey: ["data"] });
}
