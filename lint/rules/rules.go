// Package rules holds cuegate's rules, and checks modules with them.
package rules

import "github.com/cuegate/cuegate/lint/internal/check"

func all() check.Set {
	return check.NewSet(
		moduleLoad, moduleFormat, moduleVet, configInvalid, ignoreInvalid, renderRunaway, renderFailed,

		contractAPI, contractAPIKey, contractReservedName, xrdSchema, xrdDrift, xrdDefault, xrdAttribute, xrdNames, xrdColumns, xrdInvalid, xrdGolden,

		fixtureInvalid, fixtureSpec, fixtureMismatch, fixtureError, fixtureLegacy, fixtureMissing, fixtureStray,

		// The search comes early, so that the rules on the whole module see what it rendered.
		searchIncomplete, searchDrift, searchWithdrawn, searchEarlyReady, searchNeverReady,

		contractKeys, contractSpecBinding, contractReady, contractReadyMissing, contractStatus,
		contractSelector, contractPurity, contractObserved, contractReference, contractGuard, contractEnvironment,

		objectKind, objectInvalid, objectWarning, objectUnchecked, crdsSource, crdsUnpinned,
		kindsDeclaration, kindsVersion, kindsUndeclared,
		composeScope, composeNamespace, composeName, composeDuplicate, composeMetadata, composeDiscarded,
		composeSize, composeEmpty, composeRBAC, composeConflict, composePipeline,

		libraryEdited, libraryStale,

		networkWidened, networkTypes, networkCilium, networkBlocked,
		referenceDangling, referenceKey, referencePort, referenceSelector,
		secretOwners, secretKeyTwice,
		workloadPods, workloadNullLabel, workloadVolume, workloadClaim, workloadBudget, workloadName,

		policyKind, policySecret, policyHost, policyMetadata, policyLimit, policyPodSecurity, policySource, policyAdmission,

		componentContract, componentImage, componentCRD, componentOrder, componentProducer, componentKey,
		componentEnv, componentFlagMissing, componentFlagUnknown, componentUnchecked, componentLive,

		bundleInvalid, bundleUnknownField, bundleClaimPath, bundleStdlib, bundlePlaceholder, bundleUnused, bundlePlans,
		bundleUnchecked, bundleStale, bundleExample,

		changeIdentity, changeAPI, changeUnclassified, changeDefault, changeFrozen, changeStatus,
		changeRender, changeImmutable, changeDataLoss, changeDeleted, changeName, changeKind, changeRemoved, changeUnreviewed,

		liveRefused, liveWarning, liveKinds, liveRequires, liveUnchecked,
	)
}
