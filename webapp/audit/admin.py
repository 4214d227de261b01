from typing import Any

from django.contrib import admin

from webapp.audit.models import Event


@admin.register(Event)
class Events(admin.ModelAdmin[Event]):
    list_display = ["at", "team", "username", "device", "action", "what", "patient"]
    list_filter, search_fields = ["action", "team"], ["=username"]
    show_full_result_count = False

    def has_add_permission(self, *_: Any, **__: Any) -> bool:
        return False

    has_change_permission = has_delete_permission = has_add_permission
