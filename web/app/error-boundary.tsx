import { Component, type ReactNode } from "react";
import { Empty } from "../ui/states.tsx";

/**
 * Offers a reload when a page throws. The usual cause is an upgrade of the gateway, which removes
 * the lazily loaded files that this tab still refers to.
 */
export class ErrorBoundary extends Component<{ children: ReactNode }> {
  override state = { hasCrashed: false };

  static getDerivedStateFromError() {
    return { hasCrashed: true };
  }

  override render() {
    if (!this.state.hasCrashed) return this.props.children;
    return (
      <Empty title="This page could not be shown">
        <button type="button" onClick={() => location.reload()}>
          Reload
        </button>
      </Empty>
    );
  }
}
