import type { RepoClient } from "./client.js";
import { checkCalls, options, requiredOptions } from "./resources/arguments/check.js";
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

/** Makes every method of a client refuse a wrong kind of argument with an `InputError`. */
export function checkClientCalls(client: RepoClient): void {
  const anotherClient: Kind = {
    name: "a client from `createClient`",
    accepts: (value) => value instanceof client.constructor,
  };
  checkCalls("", client, {
    serverRelease: [options],
    me: [options],
    deposit: [requiredOptions],
    batch: [requiredOptions],
    mirror: [text, options],
    copy: [recordRef, anotherClient, options],
    api: [text, text, options],
    apiStream: [text, text, options],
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
    create: [oneOrMore(recordSource), options],
    diff: [oneOrMore(recordSource), options],
    checkRecord: [oneOrMore(recordSource), options],
    get: [recordRef, options],
    edit: [recordRef, options],
    droppedFields: [recordRef, options],
    check: [recordRef, options],
    publish: [recordRef, options],
    delete: [recordRef, options],
    update: [recordRef, oneOrMore(recordSource), options],
    save: [optional(record), object, options],
    markSeen: [record],
    checkVocabularies: [object, options],
  });
  checkCalls("files.", client.files, {
    list: [recordRef, options],
    importPrevious: [recordRef, options],
    unlock: [recordRef, options],
    addresses: [recordRef, options],
    get: [recordRef, text, options],
    commit: [recordRef, text, options],
    download: [recordRef, text, options],
    read: [recordRef, optional(text), options],
    listZip: [recordRef, optional(text), options],
    upload: [recordRef, oneOrMore(fileInput), options],
    scan: [oneOrMore(text), options],
    uploadScanned: [record, listOf(object), options],
    discard: [record, oneOrMore(text), options],
    delete: [recordRef, oneOrMore(text), options],
    verify: [recordRef, oneOrMore(text), options],
    canChange: [record, options],
    updateMetadata: [recordRef, text, object, options],
    raiseQuota: [recordRef, number, options],
    init: [recordRef, listOf(keyAndSize), options],
    content: [recordRef, text, either(text, bytes), options],
  });
  checkCalls("dois.", client.dois, {
    reserve: [recordRef, options],
    discard: [recordRef, options],
  });
  checkCalls("versions.", client.versions, {
    list: [recordRef, options],
    revisions: [recordRef, options],
    create: [recordRef, options],
  });
  checkCalls("links.", client.links, {
    list: [recordRef, options],
    create: [recordRef, requiredOptions],
    update: [recordRef, text, requiredOptions],
    delete: [recordRef, text, options],
    get: [recordRef, text, options],
  });
  checkCalls("grants.", client.grants, {
    list: [recordRef, options],
    add: [recordRef, oneOrMore(person), requiredOptions],
    update: [recordRef, oneOrMore(person), requiredOptions],
    delete: [recordRef, oneOrMore(person), options],
    resolve: [person, optional(listOf(object)), options],
  });
  checkCalls("access.", client.access, {
    mayEdit: [recordRef, options],
    sharing: [recordRef, options],
    settings: [recordRef, options],
    updateSettings: [recordRef, requiredOptions],
    set: [recordRef, requiredOptions],
    request: [recordRef, requiredOptions],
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
    delete: [communityRef, options],
    join: [communityRef, options],
    leave: [communityRef, options],
    search: [options],
    searchPage: [options],
    add: [recordRef, communityRef, options],
    remove: [recordRef, communityRef, options],
    setDefault: [recordRef, communityRef, options],
    ofRecord: [recordRef, options],
    create: [requiredOptions],
    update: [communityRef, requiredOptions],
    rename: [communityRef, text, options],
  });
  checkCalls("communities.members.", client.communities.members, {
    list: [communityRef, options],
    listPage: [communityRef, options],
    pending: [communityRef, options],
    invite: [communityRef, oneOrMore(person), options],
    remove: [communityRef, oneOrMore(person), options],
    setRole: [communityRef, oneOrMore(person), text, options],
  });
  checkCalls("reviews.", client.reviews, {
    get: [recordRef, options],
    remove: [recordRef, options],
    submit: [recordRef, options],
    cancel: [recordRef, options],
    wait: [recordRef, options],
    set: [recordRef, communityRef, options],
  });
  checkCalls("requests.", client.requests, {
    list: [options],
    listPage: [options],
    get: [requestRef, options],
    timeline: [requestRef, options],
    accept: [requestRef, options],
    decline: [requestRef, options],
    cancel: [requestRef, options],
    comment: [requestRef, text, options],
    getComment: [requestRef, text, options],
    deleteComment: [requestRef, text, options],
    reply: [requestRef, text, text, options],
    editComment: [requestRef, text, text, options],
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
    request: [recordRef, requiredOptions],
  });
}
