"""Saved logins: a site's cookies and local storage, for one account."""
