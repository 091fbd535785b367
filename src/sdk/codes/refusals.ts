import { method, option } from "../advice.js";

interface Wording {
  reason: string;
  hint?: string;
  /** What stands in the way, which decides the class of the error. */
  kind: "state" | "input" | "permission";
}

const input = (reason: string, hint?: string): Wording => ({ reason, hint, kind: "input" });
const state = (reason: string, hint?: string): Wording => ({ reason, hint, kind: "state" });
const permission = (reason: string, hint?: string): Wording => ({ reason, hint, kind: "permission" });

const ASK_OWNER = "Ask the owner to share it with you at the level `manage`.";

/** Every refusal, by code. `{{name}}` stands for a parameter. A reason suits any interface. */
export const REFUSALS = {
  unknown_status: state('The record has the status "{{status}}", which is not known here.', "Update rdm-repo."),
  not_manager: permission("Only the owner or a manager of the record can do this.", ASK_OWNER),
  cannot_share: permission("Only the owner or a manager can share this record.", ASK_OWNER),
  cannot_version: permission("You may not make a new version of this record.", "Ask the owner for the level `edit`."),
  cannot_edit: permission("You may look at this draft, but not change it.", "Ask the owner for the level `edit`."),
  server_too_old: state(
    "This server runs InvenioRDM {{release}}, which does not offer {{feature}}.",
    "That needs InvenioRDM {{since}} or later. Ask the repository's staff whether they plan to upgrade.",
  ),
  not_saved: state("Save the draft first."),
  busy: state("Wait until the current action has finished."),

  already_published: state("The record is already published.", "To correct it, change its metadata first."),
  not_published: state("The record is not published yet.", "Publish it first."),
  in_review: state("The draft is with the curators.", `${method("reviews.cancel")} takes it back.`),
  not_in_review: state("The draft is not in review.", `${method("reviews.get")} tells where it stands.`),
  has_community: state(
    "The draft is meant for a community, so it goes through that community.",
    `Use ${method("reviews.submit")}, or take the community off with ${method("reviews.remove")}.`,
  ),
  no_community: state("The draft has no community.", `Choose one with ${method("reviews.set")}.`),
  review_declined: state(
    "The curators declined this submission.",
    `Start again with ${method("reviews.set")}, or go without a community by ${method("reviews.remove")}.`,
  ),
  review_expired: state(
    "This submission expired before a decision.",
    `Start again with ${method("reviews.set")}, or go without a community by ${method("reviews.remove")}.`,
  ),
  review_published: state(
    "A published record is not submitted for review.",
    `${method("communities.add")} asks a community to include it.`,
  ),
  include_draft: state(
    "A draft joins a community by being submitted to it.",
    `Use ${method("reviews.set")}, then ${method("reviews.submit")}.`,
  ),
  review_new_version: state("A new version stays in the communities of the earlier ones.", "Publish it as it is."),
  community_gone: state("That community no longer exists.", "Choose another."),
  community_members_only: permission(
    "{{community}} takes submissions from its members only.",
    "Ask its curators for an invitation.",
  ),
  community_needs_restricted: state(
    "{{community}} is restricted, so it takes restricted records only.",
    "Restrict the record and its files, or choose a public community.",
  ),
  community_needs_review: state(
    "{{community}} does not let you publish without a review.",
    `Ask for one instead, with ${method("reviews.submit")}. Or add ${option("submit")}.`,
  ),
  community_themed: state("{{community}} has its own submission form, which may ask for more than this one."),
  not_in_community: state(
    "The record is not in {{community}}.",
    `${method("communities.add")} asks the community to include it.`,
  ),
  removal_refused: permission(
    "The server did not take the record out of {{community}}: {{reason}}",
    "The record's owner and the community's curators may do that, unless the server requires a community.",
  ),
  not_community_owner: permission("Only an owner of {{community}} can change, rename or delete it."),
  not_community_manager: permission(
    "Only a manager or an owner of {{community}} can do this, and only an owner can add, change or remove an owner.",
  ),
  members_hidden: permission("{{community}} shows this to its members only."),
  not_joined: state("You are not a member of {{community}}."),
  invitation_only: state("{{community}} takes new members by invitation only.", "Ask its managers for one."),
  bad_slug: input(
    '"{{slug}}" cannot be a slug.',
    "Use up to 100 of the letters a to z, digits, - and _. It must not be a UUID.",
  ),
  bad_role: input('"{{role}}" is not a role on this server.', "The usual roles are {{choices}}."),
  comment_not_yours: permission("That comment is by {{author}}, and only its author can change or delete it."),
  revisions_hidden: permission(
    "This server shows a record's revisions to its administrators only.",
    `Ask the repository's support. ${method("versions.list")} lists the record's versions for everyone.`,
  ),
  request_closed: state("The request is {{status}}, so it can no longer be decided."),
  request_not_yours: permission("You may not {{action}} this request."),

  no_files: state("The record has no files.", "Add one, or make it a metadata-only record."),
  files_unfinished: state("Not every file has finished uploading.", "Finish those uploads, or remove the files."),
  files_locked: state(
    "The files of a published record cannot change.",
    `Make a new version with ${method("versions.create")}.`,
  ),
  files_disabled: state("The record is metadata-only."),
  has_files: state("The draft already has files.", "Remove them first."),
  no_previous_version: state("There is no earlier version to take files from."),
  no_metadata_only: state("This server takes no record without files.", "Add a file."),
  external_doi_version: state(
    "This server makes no new version of a record that brought its own DOI.",
    "Deposit a separate record, and relate the two.",
  ),

  no_restricted_records: state(
    "This server has no restricted records.",
    "Keep the record public and restrict its files.",
  ),
  grace_period_over: state(
    "A record that has been public for {{days}} days can no longer be restricted.",
    "Its files still can. For the whole record, write to the repository's support.",
  ),
  files_follow_record: input(
    "The files of a restricted record are restricted too.",
    "Make the record public to open its files.",
  ),
  embargo_restricts_nothing: input(
    "The record and its files are public, so an embargo would hold nothing back.",
    "Restrict the files or the whole record as well.",
  ),
  embargo_without_files: input(
    "The record is public and has no files, so an embargo would hold nothing back.",
    "Restrict the whole record as well.",
  ),
  embargo_restricted_community: state(
    "A record in a restricted community never opens, so it takes no embargo.",
    "Drop the embargo, or choose a public community.",
  ),
  embargo_needs_date: input("An embargo needs the day on which it ends.", "Write it as YYYY-MM-DD."),
  bad_date: input('"{{date}}" is not a day of the calendar.', "Write it as YYYY-MM-DD."),
  date_not_future: input("{{date}} is not in the future.", "Give a later day."),
  opens_access: state(
    "This opens what is restricted on a published record, or opens it sooner.",
    `Add ${option("openAccess")} if that is meant.`,
  ),

  pending_correction: state(
    "The record has other unpublished changes ({{fields}}), which would be published too.",
    `Leave out ${option("publish")}, look the draft over, and publish it all with ${method("drafts.publish")}.`,
  ),
  first_publication: state(
    "This draft has not been published before.",
    `Leave out ${option("publish")}, then use ${method("drafts.publish")}.`,
  ),

  doi_needed_publish: state("Reserve the DOI before you publish.", `${method("dois.reserve")} does it.`),
  doi_needed_submit: state("Reserve the DOI before you submit for review.", `${method("dois.reserve")} does it.`),
  doi_missing: input("The record's own DOI has not been entered.", "Give it as `doi` in the record file."),
  doi_required: state("Every record on this server has a DOI.", "Let the server mint one, or give your own."),
  no_managed_doi: state("This server mints no DOIs.", "Give the record's own DOI."),
  no_external_doi: state("This server takes no DOI from elsewhere.", "Let it mint one."),
  doi_registered: state("The DOI of a published record is registered for good."),
  doi_present: state("The draft has a DOI already."),
  doi_not_reserved: state("The draft has no reserved DOI."),

  view_link_on_draft: state(
    "A view link shows published versions only, and this is a draft.",
    "Make a preview link now, or the view link after publishing.",
  ),
  bad_permission: input('"{{permission}}" is not a level here.', "Choose from {{choices}}."),
  bad_expiry: input('"{{expires}}" is not an expiry.', "Give a day as YYYY-MM-DD, a span such as 30d, or never."),
  link_postponed: state(
    "A link's expiry can be brought forward, but not put off: this one ends on {{date}}.",
    "Make a new link instead.",
  ),
  bad_link_expiration: input(
    "Links for guests cannot be set to last {{days}} days.",
    "Choose from {{choices}}; 0 is for ever.",
  ),
  no_groups: state("This server has no groups.", "Share with each person, or make a link."),
  owner_fixed: state("The owner's access cannot be changed."),
  access_requests_off: state(
    "The owner takes no access requests from {{who}}.",
    "Write to the record's creators instead.",
  ),
  has_access: state("You can already open these files.", `${method("files.download")} fetches them.`),
  nothing_restricted: state(
    "The record has no restricted files to ask for.",
    `${method("files.download")} fetches what it has.`,
  ),

  deletion_unavailable: state(
    "This server offers no way to delete a published record.",
    "Write to the repository's support.",
  ),
  deletion_too_late: state(
    "This server lets you delete a record for {{days}} days after publishing, and those are over.",
    "Write to the repository's support.",
  ),
  deletion_not_owner: permission("Only its owner can have a published record deleted."),
  deletion_needs_reason: input(
    "A deletion needs a reason.",
    `${method("deletion.reasons")} lists those for ${option("reason")}.`,
  ),
  deletion_needs_comment: input(
    "Explain the deletion in at least {{least}} characters.",
    `The repository's staff decide by it. Give it with ${option("comment")}.`,
  ),
  deletion_unanswered: input("Still to be answered: {{question}}"),
  deletion_checklist: state("Deleting is not the way to do that. {{message}}"),
  deletion_unacknowledged: input("Both consequences of the deletion must be acknowledged."),
} satisfies Record<string, Wording>;

export type RefusalCode = keyof typeof REFUSALS;
