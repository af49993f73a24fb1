package ready

// #Deployment is ready when its rollout is over: every wanted pod is new and available, and no old one is left.
#Deployment: _#Rollout & {
	object: kind: "Deployment"
	#observed?: _
	_count:     _
	let Wanted = #observed.spec.replicas
	let Over = _count.replicas == Wanted && _count.updatedReplicas == Wanted && _count.availableReplicas == Wanted
	_rolledOut: (Over & true) != _|_
}

// #StatefulSet is ready when every wanted pod is available, and those that its strategy replaces are new.
#StatefulSet: _#Rollout & {
	object: kind: "StatefulSet"
	#observed?: _
	_count:     _
	let Wanted = #observed.spec.replicas
	let Strategy = #observed.spec.updateStrategy
	let Kept = [
		if (Strategy.type & "OnDelete") != _|_ {Wanted},
		if Strategy.rollingUpdate.partition != _|_ {Strategy.rollingUpdate.partition},
		0,
	][0]
	let Over = _count.replicas == Wanted && _count.availableReplicas == Wanted && _count.updatedReplicas >= Wanted-Kept
	_rolledOut: (Over & true) != _|_
}

// #DaemonSet is ready when every node that should run its pod has one available, and new unless it updates OnDelete.
#DaemonSet: _#Rollout & {
	object: kind: "DaemonSet"
	#observed?: _
	_count:     _
	let Wanted = #observed.status.desiredNumberScheduled
	let OnDelete = (#observed.spec.updateStrategy.type & "OnDelete") != _|_
	let Over = _count.numberAvailable == Wanted && (OnDelete || _count.updatedNumberScheduled == Wanted)
	_rolledOut: (Over & true) != _|_
}

// #Job is ready once it is complete.
#Job: #Condition & {
	object: kind: "Job"
	#type: "Complete"
}

// #Claim is ready while a PersistentVolumeClaim is bound.
#Claim: _#Rule & {
	object: kind: "PersistentVolumeClaim"
	#observed?: _
	_holds:     (#observed.status.phase & "Bound") != _|_
}

// #LoadBalancer is ready once a Service of that type, or an Ingress, has an address.
#LoadBalancer: _#Rule & {
	#observed?: _
	_holds: [
		for address in #observed.status.loadBalancer.ingress
		for field, value in address
		if field == "ip" || field == "hostname"
		if value != "" {true},
	][0] != _|_
}

// #Route is ready when every gateway that a Gateway API route names has accepted it and found its backends.
#Route: _#Rule & {
	#observed?: _
	let Verdicts = [for parent in #observed.status.parents {
		len([
			for condition in parent.conditions
			if condition.type == "Accepted" || condition.type == "ResolvedRefs"
			if condition.status == "True"
			if condition.observedGeneration == _|_ || (condition.observedGeneration & #observed.metadata.generation) != _|_ {true},
		]) == 2
	}]
	let Named = [if #observed.spec.parentRefs != _|_ {len(#observed.spec.parentRefs)}, 1][0]
	_holds: ((len(Verdicts) > 0 && len(Verdicts) >= Named) & and(Verdicts) & true) != _|_
}

// A workload's counters mean nothing until its controller has seen the present spec.
_#Rollout: _#Rule & {
	#observed?: _
	_rolledOut: bool
	_holds:     _rolledOut && (#observed.status.observedGeneration & #observed.metadata.generation) != _|_

	// Kubernetes leaves out a counter that is zero.
	_count: {
		for counter in ["replicas", "updatedReplicas", "availableReplicas", "numberAvailable", "updatedNumberScheduled"] {
			(counter): [if #observed.status[counter] != _|_ {#observed.status[counter]}, 0][0]
		}
	}
}
