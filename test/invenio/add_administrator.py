"""Adds an administrator, who alone may read a record's revisions, and prints that account's token."""

from datetime import datetime, timezone

from invenio_access.models import ActionUsers
from invenio_accounts.proxies import current_datastore as accounts
from invenio_administration.permissions import administration_access_action
from invenio_app.factory import create_api
from invenio_db import db
from invenio_oauth2server.models import Token

with create_api(CELERY_TASK_ALWAYS_EAGER=True).app_context():
    user = accounts.create_user(
        email="administrator@example.org", username="administrator", active=True,
        confirmed_at=datetime.now(timezone.utc),
        preferences={"visibility": "restricted", "email_visibility": "restricted"},
    )
    db.session.flush()
    db.session.add(ActionUsers.allow(administration_access_action, user=user))
    token = Token.create_personal("administrator", user.id, is_internal=True)
    db.session.commit()
    print(f"export INVENIO_TOKEN_ADMINISTRATOR={token.access_token}")
