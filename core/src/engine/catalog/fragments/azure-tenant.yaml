# The Azure SDK's check of a service principal's tenant.
conditions:
  azure-tenant-id:
    when: noIdentity && tenantId && (!matches(tenantId, '^[A-Za-z0-9.-]+$') || newline(tenantId))
    at: tenantId
    invalid: "`tenantId` has a character other than letters, digits, `.` and `-`"
    help: give the directory's ID or its domain name, with no spaces or line break
