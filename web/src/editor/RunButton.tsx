import { Play, Square } from "lucide-react";
import { MOD_KEY } from "../lib/format";
import { Button } from "../ui/Button";

interface RunButtonProps {
  running: boolean;
  hasSelection: boolean;
  onRun: () => void;
  onCancel: () => void;
}

export function RunButton({ running, hasSelection, onRun, onCancel }: RunButtonProps) {
  if (running) {
    return (
      <Button className="run" icon={Square} onClick={onCancel}>
        Cancel
      </Button>
    );
  }
  return (
    <Button className="run" look="primary" icon={Play} title={`${MOD_KEY}+Enter`} onClick={onRun}>
      {hasSelection ? "Run selection" : "Run"}
    </Button>
  );
}
