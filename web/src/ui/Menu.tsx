import { ChevronDown, type LucideIcon } from "lucide-react";
import { useRef, useState, type KeyboardEvent } from "react";
import { Button } from "./Button";
import "./overlays.css";

interface MenuProps {
  label: string;
  icon: LucideIcon;
  items: Record<string, () => void>;
}

export function Menu({ label, icon, items }: MenuProps) {
  const [open, setOpen] = useState(false);
  const opener = useRef<HTMLButtonElement>(null);
  const close = () => {
    setOpen(false);
    opener.current?.focus();
  };
  const onKeyDown = (event: KeyboardEvent<HTMLElement>) => {
    const { nextElementSibling, previousElementSibling } = event.currentTarget;
    if (event.key === "Escape") close();
    if (event.key === "ArrowDown") (nextElementSibling as HTMLElement | null)?.focus();
    if (event.key === "ArrowUp") (previousElementSibling as HTMLElement | null)?.focus();
  };
  return (
    <div
      className="menu"
      // Safari does not focus a button that is pressed, so the menu would close before the click.
      onMouseDown={(event) => event.preventDefault()}
      onBlur={(event) => {
        if (!event.currentTarget.contains(event.relatedTarget)) setOpen(false);
      }}
    >
      <Button
        ref={opener}
        icon={icon}
        aria-label={label}
        aria-haspopup="menu"
        aria-expanded={open}
        onClick={() => setOpen(!open)}
      >
        <span className="wide-only">{label}</span>
        <ChevronDown />
      </Button>
      {open && (
        <div className="menu-items" role="menu">
          {Object.entries(items).map(([text, choose], index) => (
            <button
              key={text}
              type="button"
              role="menuitem"
              autoFocus={index === 0}
              onKeyDown={onKeyDown}
              onClick={() => {
                close();
                choose();
              }}
            >
              {text}
            </button>
          ))}
        </div>
      )}
    </div>
  );
}
