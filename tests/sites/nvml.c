/* Stands in for the driver's library: three GPUs, each as hot as 40 plus its index. */
#include <stdio.h>
#include <string.h>

enum { SUCCESS, NOT_SUPPORTED = 3, NOT_FOUND = 6 };
static int cards[] = {0, 1, 2};

int nvmlInitWithFlags(unsigned flags) { return SUCCESS; }
int nvmlDeviceGetCount_v2(unsigned *count) { *count = 3; return SUCCESS; }
int nvmlDeviceGetHandleByIndex_v2(unsigned index, int **card) { *card = cards + index; return SUCCESS; }
int nvmlDeviceGetUUID(int *card, char *uuid, unsigned size) { snprintf(uuid, size, "GPU-%d", *card); return SUCCESS; }
int nvmlDeviceGetHandleByUUID(const char *uuid, int **card) {
    if (strlen(uuid) != 5) return NOT_FOUND;
    *card = cards + (uuid[4] - '0');
    return SUCCESS;
}
int nvmlDeviceGetTemperature(int *card, int sensor, unsigned *celsius) { *celsius = 40 + *card; return SUCCESS; }
int nvmlDeviceGetCurrentClocksThrottleReasons(int *card, unsigned long long *bits) { *bits = 0x24; return SUCCESS; }
int nvmlDeviceGetPowerUsage(int *card, unsigned *milliwatts) { return NOT_SUPPORTED; }
