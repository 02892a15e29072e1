// What a GraphQL request may select and still be about the one repository. Any other field that has fields asks.

const words = (text: string): ReadonlySet<string> => new Set(text.trim().split(/\s+/));

/** Fields that lead to more of the same repository. Any plain value under them may be read. */
export const STAYS_INSIDE = words(`
  nodes edges node pageInfo
  pullRequest pullRequests issue issues issueOrPullRequest issueComment commentEdge labelable assignable subject thread
  comment comments replyTo reviews latestReviews latestOpinionatedReviews pullRequestReview reviewThreads reviewRequests
  reactionGroups reactions labels label milestone milestones issueType issueTypes files autoMergeRequest mergeQueueEntry
  subIssuesSummary issueDependenciesSummary projectItems projectCards column fieldValueByName
  commits commit originalCommit mergeCommit potentialMergeCommit authors committer parents history
  ref refs defaultBranchRef baseRef target compare branchProtectionRule refUpdateRule object tree entries file
  statusCheckRollup status contexts checkRunCountsByState statusContextCountsByState
  checkSuite checkSuites checkRuns annotations steps workflowRun workflow
  releases release latestRelease releaseAssets discussion discussions category replies answer
  issueTemplates pullRequestTemplates contactLinks fundingLinks licenseInfo codeOfConduct
  primaryLanguage languages repositoryTopics topic`);

/** Fields that lead out of it, to a person or another repository. Under them, only `NAMES` may be read. */
export const LEADS_OUT = words(`
  owner author user users actor editor creator mergedBy enabledBy resolvedBy organization app watchers stargazers
  assignees assignedActors assignableUsers mentionableUsers suggestedActors suggestedReviewers suggestedReviewerActors
  reviewer requestedReviewer participants repository baseRepository headRepository headRepositoryOwner headRef
  templateRepository closingIssuesReferences closedByPullRequestsReferences`);

/** As `LEADS_OUT`, for what only a maintainer can link to the repository. Its title may be read as well. */
export const LINKED = words("parent subIssues blockedBy blocking project projects projectsV2");

export const NAMES = words(`
  __typename id databaseId login name nameWithOwner slug combinedSlug number url resourcePath avatarUrl email date
  totalCount hasNextPage endCursor isPrivate isAuthor isCommenter
  nodes pageInfo owner user reviewer organization repository`);

export const TITLES = words(`
  title state closed description viewerPermission hasIssuesEnabled hasWikiEnabled defaultBranchRef`);

/** A plain value that is a credential. */
export const NEVER = words("tempCloneToken");

/** Opening and editing pull requests and issues, and commenting, each with the input that says what it changes. */
export const EVERYDAY_MUTATIONS: ReadonlyMap<string, string> = new Map([
  ["createPullRequest", "repositoryId"],
  ["updatePullRequest", "pullRequestId"],
  ["closePullRequest", "pullRequestId"],
  ["reopenPullRequest", "pullRequestId"],
  ["markPullRequestReadyForReview", "pullRequestId"],
  ["convertPullRequestToDraft", "pullRequestId"],
  ["requestReviews", "pullRequestId"],
  ["requestReviewsByLogin", "pullRequestId"],
  ["addPullRequestReview", "pullRequestId"],
  ["addPullRequestReviewThreadReply", "pullRequestReviewThreadId"],
  ["resolveReviewThread", "threadId"],
  ["createIssue", "repositoryId"],
  ["updateIssue", "id"],
  ["closeIssue", "issueId"],
  ["reopenIssue", "issueId"],
  ["addComment", "subjectId"],
  ["updateIssueComment", "id"],
  ["addLabelsToLabelable", "labelableId"],
  ["removeLabelsFromLabelable", "labelableId"],
  ["replaceActorsForAssignable", "assignableId"],
]);

/** Inputs that name people or labels. Any other id in an input must belong to the repository. */
export const HARMLESS_IDS = words("clientMutationId labelIds assigneeIds actorIds userIds teamIds botIds issueTypeId");

/** The types whose repository can be asked for. */
export const OWNED_TYPES = words(`
  PullRequest Issue IssueComment PullRequestReview PullRequestReviewThread PullRequestReviewComment Milestone`);
