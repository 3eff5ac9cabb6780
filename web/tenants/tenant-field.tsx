import { useQuery } from "@tanstack/react-query";
import { type ComponentProps, useId } from "react";
import { useSession } from "../app/session.ts";
import { TextField } from "../ui/fields.tsx";

/** A text field that suggests the tenants whose names contain what is typed. */
export function TenantField(props: ComponentProps<typeof TextField>) {
  const { api } = useSession();
  const listId = useId();
  const search = props.value.trim() || undefined;
  const { data } = useQuery({
    queryKey: ["tenants like", search],
    queryFn: () => api.tenants.list({ search, limit: 20 }),
  });

  return (
    <>
      <TextField list={listId} {...props} />
      <datalist id={listId}>
        {data?.data.map(({ name }) => (
          <option key={name} value={name} />
        ))}
      </datalist>
    </>
  );
}
