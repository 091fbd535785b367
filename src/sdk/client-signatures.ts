import type { RepoClient } from "./client.js";
import { checkCalls, only, options, requiredOptions } from "./resources/arguments/check.js";
import {
  bytes,
  communityRef,
  either,
  fileInput,
  isPlainData,
  type Kind,
  listOf,
  number,
  object,
  oneOrMore,
  optional,
  person,
  record,
  recordRef,
  recordSource,
  requestRef,
  text,
} from "./resources/arguments/kinds.js";

const keyAndSize: Kind = {
  name: "`{ key, size }`",
  accepts: (value) => isPlainData(value) && text.accepts(value.key) && optional(number).accepts(value.size),
};

const PACE = ["concurrency", "connections", "limitRate"] as const;
const TRANSFER = [...PACE, "transfer", "onProgress"] as const;
const SCAN = ["exclude", "followLinks", "gitIgnored", "skipEmpty", "split", "zip"] as const;
const FIELD_CHANGES = ["set", "add", "remove"] as const;
const CONSENTS = ["publish", "adopt", "overwrite", "openAccess", "thisVersion", "dryRun", "onPlan"] as const;
const DEPOSIT = [
  ...CONSENTS,
  ...SCAN,
  "meta",
  "submit",
  "message",
  "reserveDoi",
  "prune",
  "keep",
  "newVersion",
  "olderVersion",
  "onEvent",
] as const;
const ONE_RECORD = [...DEPOSIT, ...TRANSFER, ...FIELD_CHANGES, "record", "new"] as const;
const ONE_TAG = ["tag", "notes", "archive", "archiveName", "checkedOut"] as const;
const COPY = [
  ...TRANSFER,
  "version",
  "set",
  "new",
  "overwrite",
  "adopt",
  "openAccess",
  "exclude",
  "skipEmpty",
  "publish",
  "communities",
  "shares",
  "dryRun",
  "onPlan",
  "onEvent",
] as const;
const COMMUNITY = ["title", "description", "type", "website", "about", "curationPolicy"] as const;
const COMMUNITY_POLICIES = ["visibility", "submissions", "review", "membershipRequests"] as const;

const signalOnly = only(options);
const apiOptions = only(options, "query", "headers", "json", "body", "size");
const linkOptions = only(requiredOptions, "permission", "name", "expires");
const grantOptions = only(requiredOptions, "permission", "notify", "message", "messageHtml");
const decisionOptions = only(options, "message");

/** Makes every method of a client refuse a wrong kind of argument with an `InputError`. */
export function checkClientCalls(client: RepoClient): void {
  const anotherClient: Kind = {
    name: "a client from `createClient`",
    accepts: (value) => value instanceof client.constructor,
  };
  checkCalls("", client, {
    serverRelease: [options],
    me: [options],
    deposit: [only(requiredOptions, ...ONE_RECORD, "paths", "writeId")],
    release: [only(options, ...ONE_RECORD, ...ONE_TAG, "paths", "writeId", "dir", "project")],
    releaseAll: [only(requiredOptions, ...ONE_RECORD, "dir", "project", "match", "onReleased")],
    prepareRelease: [text, only(options, ...ONE_RECORD, "writeId", "dir")],
    batch: [
      only(requiredOptions, ...DEPOSIT, ...PACE, "transfer", "set", "table", "rows", "sheet", "columns", "rowsAtOnce"),
    ],
    mirror: [
      text,
      only(
        options,
        ...PACE,
        "records",
        "q",
        "text",
        "community",
        "mine",
        "allVersions",
        "metadataOnly",
        "dryRun",
        "onProgress",
        "onRecord",
      ),
    ],
    copy: [recordRef, anotherClient, only(options, ...COPY, "record")],
    copyMany: [listOf(recordRef), anotherClient, only(options, ...COPY, "allVersions", "onCopied")],
    restore: [oneOrMore(text), only(options, ...COPY, "allVersions", "onCopied")],
    pullTable: [listOf(recordRef), text, only(options, "published", "overwrite")],
    api: [text, text, apiOptions],
    apiStream: [text, text, apiOptions],
  });
  checkCalls("records.", client.records, {
    get: [recordRef, options],
    current: [recordRef, options],
    search: [options],
    searchPage: [options],
    mine: [options],
    minePage: [options],
    export: [recordRef, text, options],
  });
  checkCalls("drafts.", client.drafts, {
    create: [oneOrMore(recordSource), only(options, ...FIELD_CHANGES, "onFindings")],
    diff: [oneOrMore(recordSource), options],
    checkRecord: [oneOrMore(recordSource), options],
    get: [recordRef, options],
    edit: [recordRef, signalOnly],
    droppedFields: [recordRef, options],
    check: [recordRef, options],
    publish: [recordRef, only(options, "ifUnchanged", "olderVersion", "onFindings")],
    checkStored: [recordRef, options],
    delete: [recordRef, signalOnly],
    update: [recordRef, oneOrMore(recordSource), only(options, ...FIELD_CHANGES, ...CONSENTS, "onFindings")],
    save: [optional(record), object, signalOnly],
    markSeen: [record, only(options, "file")],
    checkVocabularies: [object, options],
  });
  checkCalls("files.", client.files, {
    list: [recordRef, options],
    importPrevious: [recordRef, signalOnly],
    unlock: [recordRef, only(options, "comment")],
    addresses: [recordRef, options],
    get: [recordRef, text, options],
    commit: [recordRef, text, signalOnly],
    download: [
      recordRef,
      text,
      only(
        options,
        ...PACE,
        "version",
        "include",
        "exclude",
        "join",
        "overwrite",
        "folderPerRecord",
        "dryRun",
        "onProgress",
      ),
    ],
    read: [recordRef, optional(text), options],
    listZip: [recordRef, optional(text), options],
    upload: [recordRef, oneOrMore(fileInput), only(options, ...SCAN, ...TRANSFER, "replace")],
    scan: [oneOrMore(text), options],
    uploadScanned: [record, listOf(object), only(options, ...TRANSFER)],
    discard: [record, oneOrMore(text), signalOnly],
    delete: [recordRef, oneOrMore(text), only(options, "confirm")],
    verify: [recordRef, oneOrMore(text), options],
    canChange: [record, options],
    updateMetadata: [recordRef, text, object, signalOnly],
    raiseQuota: [recordRef, number, only(options, "allowLower")],
    init: [recordRef, listOf(keyAndSize), signalOnly],
    content: [recordRef, text, either(text, bytes), signalOnly],
  });
  checkCalls("dois.", client.dois, {
    reserve: [recordRef, signalOnly],
    discard: [recordRef, signalOnly],
  });
  checkCalls("versions.", client.versions, {
    list: [recordRef, options],
    revisions: [recordRef, options],
    create: [recordRef, only(options, "importFiles")],
  });
  checkCalls("links.", client.links, {
    list: [recordRef, options],
    create: [recordRef, linkOptions],
    update: [recordRef, text, linkOptions],
    delete: [recordRef, text, signalOnly],
    get: [recordRef, text, options],
  });
  checkCalls("grants.", client.grants, {
    list: [recordRef, options],
    add: [recordRef, oneOrMore(person), grantOptions],
    update: [recordRef, oneOrMore(person), grantOptions],
    delete: [recordRef, oneOrMore(person), only(options, "ifShared")],
    resolve: [person, optional(listOf(object)), options],
  });
  checkCalls("access.", client.access, {
    mayEdit: [recordRef, options],
    sharing: [recordRef, options],
    settings: [recordRef, options],
    updateSettings: [
      recordRef,
      only(
        requiredOptions,
        "allow_user_requests",
        "allow_guest_requests",
        "accept_conditions_text",
        "conditions",
        "secret_link_expiration",
      ),
    ],
    set: [
      recordRef,
      only(
        requiredOptions,
        "record",
        "files",
        "embargo",
        "publish",
        "openAccess",
        "allVersions",
        "thisVersion",
        "onPlan",
      ),
    ],
    request: [recordRef, only(requiredOptions, "message", "fullName", "email", "consent")],
  });
  checkCalls("users.", client.users, {
    me: [options],
    search: [text, options],
    find: [text, options],
  });
  checkCalls("groups.", client.groups, {
    search: [text, options],
    find: [text, options],
  });
  checkCalls("communities.", client.communities, {
    get: [communityRef, options],
    roleIn: [communityRef, options],
    delete: [communityRef, signalOnly],
    join: [communityRef, only(options, "message")],
    leave: [communityRef, signalOnly],
    search: [options],
    searchPage: [options],
    add: [recordRef, communityRef, only(options, "message", "publish")],
    remove: [recordRef, communityRef, signalOnly],
    setDefault: [recordRef, communityRef, signalOnly],
    ofRecord: [recordRef, options],
    create: [only(requiredOptions, ...COMMUNITY, ...COMMUNITY_POLICIES, "slug")],
    update: [communityRef, only(requiredOptions, ...COMMUNITY, ...COMMUNITY_POLICIES)],
    rename: [communityRef, text, signalOnly],
  });
  checkCalls("communities.members.", client.communities.members, {
    list: [communityRef, options],
    listPage: [communityRef, options],
    pending: [communityRef, options],
    invite: [communityRef, oneOrMore(person), only(options, "role", "message")],
    remove: [communityRef, oneOrMore(person), signalOnly],
    setRole: [communityRef, oneOrMore(person), text, signalOnly],
  });
  checkCalls("reviews.", client.reviews, {
    get: [recordRef, options],
    remove: [recordRef, signalOnly],
    submit: [recordRef, only(options, "message", "publish", "ifUnchanged", "onFindings")],
    cancel: [recordRef, decisionOptions],
    wait: [recordRef, options],
    set: [recordRef, communityRef, signalOnly],
  });
  checkCalls("requests.", client.requests, {
    list: [options],
    listPage: [options],
    get: [requestRef, options],
    timeline: [requestRef, options],
    accept: [requestRef, decisionOptions],
    decline: [requestRef, decisionOptions],
    cancel: [requestRef, decisionOptions],
    comment: [requestRef, text, signalOnly],
    getComment: [requestRef, text, options],
    deleteComment: [requestRef, text, signalOnly],
    reply: [requestRef, text, text, signalOnly],
    editComment: [requestRef, text, text, signalOnly],
  });
  checkCalls("vocabularies.", client.vocabularies, {
    search: [text, options],
    searchPage: [text, options],
    all: [text, options],
    suggest: [text, text, options],
    get: [text, text, options],
  });
  checkCalls("deletion.", client.deletion, {
    reasons: [options],
    pending: [recordRef, options],
    request: [recordRef, only(requiredOptions, "reason", "comment", "checklist", "acknowledged")],
  });
}
