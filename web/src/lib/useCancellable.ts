import { useMutation } from "@tanstack/react-query";
import { useEffect, useRef } from "react";

/** A mutation that `cancel`, or leaving its page, calls off. It then is as if it had not begun. */
export function useCancellable<Input, Output>(
  work: (input: Input, signal: AbortSignal) => Promise<Output>,
) {
  const request = useRef<AbortController>(null);
  const mutation = useMutation({
    mutationFn: (input: Input) => {
      request.current = new AbortController();
      return work(input, request.current.signal);
    },
    gcTime: 0,
  });
  useEffect(() => () => request.current?.abort(), []);
  const cancel = () => {
    request.current?.abort();
    mutation.reset();
  };
  return { ...mutation, cancel };
}
