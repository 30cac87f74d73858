import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { cache } from "../api/cache";
import { call } from "../api/http";
import { identityQuery } from "../api/identity";
import type { Identity } from "../api/types";
import { Button } from "../ui/Button";
import { ErrorNotice } from "../ui/feedback";
import { TextField } from "../ui/Field";
import logo from "./logo.svg";

export function LogIn() {
  const [user, setUser] = useState("");
  const [password, setPassword] = useState("");
  const attempt = useMutation({
    mutationFn: () => call<Identity>("POST", "/v1/login", { body: { user, password } }),
    gcTime: 0,
    onSuccess: (identity) => {
      // What the cache holds may be from a user whose log-in expired.
      cache.removeQueries({ predicate: ({ queryKey }) => queryKey[0] !== "identity" });
      cache.setQueryData(identityQuery.queryKey, identity);
    },
  });
  return (
    <form
      className="log-in stack"
      onSubmit={(event) => {
        event.preventDefault();
        attempt.mutate();
      }}
    >
      <h1 className="row">
        <img src={logo} alt="" width={26} height={26} />
        Log in to Colonnade
      </h1>
      <TextField
        label="User"
        autoComplete="username"
        autoFocus
        required
        value={user}
        onChange={setUser}
      />
      <TextField
        label="Password"
        type="password"
        autoComplete="current-password"
        required
        value={password}
        onChange={setPassword}
      />
      <ErrorNotice error={attempt.error} />
      <Button type="submit" look="primary" disabled={attempt.isPending}>
        Log in
      </Button>
    </form>
  );
}
