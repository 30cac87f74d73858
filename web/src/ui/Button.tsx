import type { LucideIcon } from "lucide-react";
import type { ComponentProps } from "react";
import "./controls.css";

interface ButtonProps extends ComponentProps<"button"> {
  look?: "plain" | "primary" | "danger" | "quiet";
  icon?: LucideIcon;
}

export function Button({
  look = "plain",
  icon: Icon,
  className = "",
  children,
  ...rest
}: ButtonProps) {
  return (
    <button type="button" className={`button ${look} ${className}`} {...rest}>
      {Icon && <Icon />}
      {children}
    </button>
  );
}

/** A button with no text. `label` is its tooltip and its accessible name. */
export function IconButton({ label, className = "", ...rest }: ButtonProps & { label: string }) {
  return (
    <Button
      look="quiet"
      className={`square ${className}`}
      title={label}
      aria-label={label}
      {...rest}
    />
  );
}
