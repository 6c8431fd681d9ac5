// The names of Spark's other keys, from 2.4 to 4.1, so that none is taken for a slip.

#include "settings/spark/keys.hpp"

namespace mirrorlab::settings::spark {

void Keys::add_other_names() {
  // The groups that tune a streaming job, in full.
  irrelevant(R"(
    spark.cleaner.referenceTracking.blocking spark.cleaner.referenceTracking.blocking.shuffle
    spark.cleaner.referenceTracking.cleanCheckpoints spark.driver.allowMultipleContexts@-3.0 spark.driver.appUIAddress
    spark.driver.bindAddress spark.driver.blockManager.port spark.driver.defaultExtraClassPath
    spark.driver.extraClassPath spark.driver.extraLibraryPath spark.driver.host spark.driver.libraryPath
    spark.driver.limitActiveProcessorCount.enabled spark.driver.log.allowErasureCoding spark.driver.log.dfsDir
    spark.driver.log.layout spark.driver.log.localDir spark.driver.log.persistToDfs.enabled
    spark.driver.log.redirectConsoleOutputs spark.driver.memoryOverheadFactor spark.driver.metrics.pollingInterval
    spark.driver.minMemoryOverhead spark.driver.port spark.driver.resource.* spark.driver.resourcesFile
    spark.driver.rpc.* spark.driver.supervise spark.driver.timeout spark.driver.userClassPathFirst
    spark.dynamicAllocation.cachedExecutorIdleTimeout spark.dynamicAllocation.executorAllocationRatio
    spark.dynamicAllocation.initialExecutors spark.dynamicAllocation.maxExecutors spark.dynamicAllocation.minExecutors
    spark.dynamicAllocation.schedulerBacklogTimeout spark.dynamicAllocation.shuffleTracking.enabled
    spark.dynamicAllocation.shuffleTracking.timeout spark.dynamicAllocation.sustainedSchedulerBacklogTimeout
    spark.dynamicAllocation.testing spark.executor.allowSparkContext spark.executor.bindAddress
    spark.executor.decommission.forceKillTimeout spark.executor.decommission.killInterval
    spark.executor.decommission.signal spark.executor.defaultExtraClassPath spark.executor.extraClassPath
    spark.executor.extraLibraryPath spark.executor.failuresValidityInterval
    spark.executor.heartbeat.dropZeroAccumulatorUpdates spark.executor.heartbeat.maxFailures spark.executor.home
    spark.executor.id spark.executor.isolatedSessionCache.size spark.executor.killOnFatalError.depth
    spark.executor.limitActiveProcessorCount.enabled spark.executor.logs.redirectConsoleOutputs
    spark.executor.logs.rolling.enableCompression spark.executor.logs.rolling.maxRetainedFiles
    spark.executor.logs.rolling.maxSize spark.executor.logs.rolling.size.maxBytes spark.executor.logs.rolling.strategy
    spark.executor.logs.rolling.time.interval spark.executor.maxNumFailures spark.executor.memoryOverheadFactor
    spark.executor.metrics.fileSystemSchemes spark.executor.metrics.pollingInterval spark.executor.minMemoryOverhead
    spark.executor.plugins@-3.0 spark.executor.port@-2.0 spark.executor.processTreeMetrics.enabled
    spark.executor.python.worker.log.details spark.executor.resource.* spark.executor.rpc.*
    spark.executor.syncLogLevel.enabled spark.executor.uri spark.executor.userClassPathFirst
    spark.kryo.classesToRegister spark.kryo.pool spark.kryo.registrator spark.kryoserializer.buffer.max.mb
    spark.kryoserializer.buffer.mb spark.locality.wait.legacyResetOnTaskLaunch spark.memory.debugFill
    spark.memory.unmanagedMemoryPollingInterval spark.rdd.cache.visibilityTracking.enabled
    spark.rdd.checkpoint.cachePreferredLocsExpireTime spark.rdd.limit.initialNumPartitions
    spark.rdd.limit.scaleUpFactor spark.rdd.parallelListingThreshold spark.serializer.extraDebugInfo
    spark.serializer.objectStreamReset spark.speculation.efficiency.enabled
    spark.speculation.efficiency.longRunTaskFactor spark.speculation.efficiency.processRateMultiplier
    spark.speculation.minTaskRuntime spark.speculation.multiplier spark.speculation.quantile
    spark.speculation.task.duration.threshold spark.streaming.checkpoint.directory spark.streaming.clock
    spark.streaming.driver.writeAheadLog.allowBatching spark.streaming.driver.writeAheadLog.batchingTimeout
    spark.streaming.driver.writeAheadLog.class spark.streaming.driver.writeAheadLog.closeFileAfterWrite
    spark.streaming.driver.writeAheadLog.maxFailures spark.streaming.driver.writeAheadLog.rollingIntervalSecs
    spark.streaming.dynamicAllocation.maxExecutors spark.streaming.dynamicAllocation.minExecutors
    spark.streaming.dynamicAllocation.scalingDownRatio spark.streaming.dynamicAllocation.scalingInterval
    spark.streaming.dynamicAllocation.scalingUpRatio spark.streaming.dynamicAllocation.testing
    spark.streaming.extraListeners spark.streaming.fileStream.minRememberDuration spark.streaming.flume.*
    spark.streaming.kafka.allowNonConsecutiveOffsets spark.streaming.kafka.consumer.cache.initialCapacity
    spark.streaming.kafka.consumer.cache.loadFactor spark.streaming.kafka.maxRetries@-3.0 spark.streaming.kinesis.*
    spark.streaming.manualClock.jump spark.streaming.minRememberDuration spark.streaming.mqtt.*
    spark.streaming.raw.maxBlockSizeBytes spark.streaming.receiver.blockStoreTimeout
    spark.streaming.receiver.writeAheadLog.class spark.streaming.receiver.writeAheadLog.closeFileAfterWrite
    spark.streaming.receiver.writeAheadLog.maxFailures spark.streaming.receiver.writeAheadLog.rollingIntervalSecs
    spark.streaming.receiverRestartDelay spark.streaming.sessionByKey.deltaChainThreshold
    spark.streaming.stopSparkContextByDefault spark.streaming.ui.retainedBatches spark.task.maxDirectResultSize
    spark.task.reaper.enabled spark.task.reaper.killTimeout spark.task.reaper.pollingInterval
    spark.task.reaper.threadDump spark.task.resource.*)");
  irrelevant(R"(
    spark.archives spark.authenticate spark.extraListeners spark.files spark.home spark.jars spark.logConf
    spark.logLineage spark.maxRemoteBlockSizeFetchToMem spark.plugins spark.remote spark.testing spark.app.name
    spark.local.dir spark.eventLog.dir spark.io.compression.codec spark.submit.deployMode spark.jars.packages
    spark.akka.*@-2.0 spark.shuffle.consolidateFiles@-1.6 spark.shuffle.memoryFraction@-3.0)");
  // Any name will do in the other groups: many are open, and plug-ins and vendors add to the rest.
  irrelevant(R"(
    spark.acls.* spark.admin.* spark.api.* spark.app.* spark.appStateStore.* spark.authenticate.* spark.barrier.*
    spark.blacklist.* spark.block.* spark.blockManager.* spark.broadcast.* spark.buffer.* spark.cache.*
    spark.callstack.* spark.checkpoint.* spark.connect.* spark.dead.* spark.debug.* spark.decommission.*
    spark.deploy.* spark.diskStore.* spark.eventLog.* spark.excludeOnFailure.* spark.executorEnv.* spark.file.*
    spark.files.* spark.graphx.* spark.hadoop.* spark.hadoopRDD.* spark.history.* spark.hive.* spark.io.* spark.jars.*
    spark.job.* spark.jobGroup.* spark.kafka.* spark.kerberos.* spark.kubernetes.* spark.launcher.* spark.local.*
    spark.log.* spark.logging.* spark.master.* spark.mesos.* spark.metrics.* spark.ml.* spark.mllib.* spark.modify.*
    spark.network.* spark.plugins.* spark.port.* spark.pyspark.* spark.python.* spark.r.* spark.redaction.*
    spark.reducer.* spark.repl.* spark.resources.* spark.resultGetter.* spark.rpc.* spark.scheduler.* spark.security.*
    spark.shuffle.* spark.shutdown.* spark.sparkr.* spark.sql.* spark.ssl.* spark.stage.* spark.standalone.*
    spark.starvation.* spark.storage.* spark.submit.* spark.taskMetrics.* spark.testing.* spark.ui.* spark.unsafe.*
    spark.user.* spark.worker.* spark.yarn.*)");
}

}  // namespace mirrorlab::settings::spark
