import { lazy } from "react";
import { Link, Route, Switch } from "wouter";
import { AuditLogPage } from "../audit-log/audit-log-page.tsx";
import { DeadLettersPage } from "../dead-letters/dead-letters-page.tsx";
import { DeliveriesPage } from "../deliveries/deliveries-page.tsx";
import { DeliveryPage } from "../deliveries/delivery-page.tsx";
import { DestinationPage } from "../destinations/destination-page.tsx";
import { DestinationsPage } from "../destinations/destinations-page.tsx";
import { EventTypesPage } from "../event-types/event-types-page.tsx";
import { EventPage } from "../events/event-page.tsx";
import { EventsPage } from "../events/events-page.tsx";
import { KeysPage } from "../keys/keys-page.tsx";
import { OverviewPage } from "../overview/overview-page.tsx";
import { PortalLinksPage } from "../portal-links/portal-links-page.tsx";
import { SourcesPage } from "../sources/sources-page.tsx";
import { TenantPage } from "../tenants/tenant-page.tsx";
import { TenantsPage } from "../tenants/tenants-page.tsx";
import { Page } from "../ui/page.tsx";
import { useSession } from "./session.ts";

const PolicyPage = lazy(() => import("../policy/policy-page.tsx"));
const ReferencePage = lazy(() => import("../reference/reference-page.tsx"));

export function Routes() {
  const { isOperator, isAdmin, managesAllTenants } = useSession();

  return (
    <Switch>
      <Route path="/" component={OverviewPage} />
      <Route path="/destinations" component={DestinationsPage} />
      <Route path="/destinations/:id">{({ id }) => <DestinationPage id={id} />}</Route>
      {isAdmin && (
        <Route path="/destinations/:id/policy">{({ id }) => <PolicyPage id={id} />}</Route>
      )}
      <Route path="/deliveries" component={DeliveriesPage} />
      <Route path="/deliveries/:id">{({ id }) => <DeliveryPage id={id} />}</Route>
      <Route path="/dead-letters" component={DeadLettersPage} />
      <Route path="/events" component={EventsPage} />
      <Route path="/events/:id">{({ id }) => <EventPage id={id} />}</Route>
      {isOperator && <Route path="/sources" component={SourcesPage} />}
      {isAdmin && <Route path="/portal-links" component={PortalLinksPage} />}
      <Route path="/event-types" component={EventTypesPage} />
      {isOperator && <Route path="/tenants" component={TenantsPage} />}
      {isOperator && <Route path="/tenants/detail" component={TenantPage} />}
      {managesAllTenants && <Route path="/keys" component={KeysPage} />}
      {isOperator && <Route path="/audit-log" component={AuditLogPage} />}
      <Route path="/reference" component={ReferencePage} />
      <Route>
        <Page title="There is no such page">
          <Link to="/">Go to the overview</Link>
        </Page>
      </Route>
    </Switch>
  );
}
